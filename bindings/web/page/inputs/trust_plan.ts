/** Works out the flags and files for what the user trusts. None of it comes from the evidence. */
import type { Flag, Job } from "../work/messages.js";
import { EVIDENCE_FOLDER } from "./evidence_plan.js";
import { baseName, type NamedFile } from "./item.js";
import type { Trusted, TrustListing } from "./trusted.js";

const FOLDER = "trusted";
const CHECKPOINTS = `${FOLDER}/checkpoints`;

export interface TrustPlan {
  files: NamedFile[];
  flags: Flag[];
  origins: Job["origins"];
  obstacles: string[];
  advice: string[];
}

/** The path from the root to a file that the trust file names. */
function resolve(named: string): string {
  const names = named.startsWith("/") ? [] : [FOLDER];
  for (const name of named.split("/")) {
    if (name === "..") {
      names.pop();
    } else if (name !== "" && name !== ".") {
      names.push(name);
    }
  }
  return names.join("/");
}

/** Puts each file of certificates where the trust file looks for it. Only step 2 supplies them. */
function placeCertificates(
  plan: TrustPlan,
  listing: TrustListing | undefined,
  given: Trusted[],
): void {
  const unused = new Set(given);
  const placed = new Map<string, string>();
  for (const { name, certificates } of listing?.anchors?.authorities ?? []) {
    const path = resolve(certificates);
    const fileName = baseName(path.replaceAll("\\", "/"));
    const file = given.find((item) => item.name === fileName);
    if (path.split("/")[0] === EVIDENCE_FOLDER) {
      plan.obstacles.push(
        `The trust file takes the certificates of ${name} from among the evidence (${certificates}). Change that path, and get them by another channel.`,
      );
    } else if ((placed.get(fileName) ?? path) !== path) {
      plan.obstacles.push(`The trust file names two files called ${fileName}. Rename one of them.`);
    } else if (file?.contents === undefined) {
      plan.obstacles.push(
        `Add ${fileName} in step 2. The trust file names it for the time stamps of ${name}.`,
      );
    } else if (unused.delete(file)) {
      placed.set(fileName, path);
      plan.files.push({ path, contents: file.contents });
    }
  }
  for (const { name } of unused) {
    plan.advice.push(`${name} is not used, because no trust file names it.`);
  }
}

export function planTrust(items: Trusted[], isAudit: boolean): TrustPlan {
  const plan: TrustPlan = { files: [], flags: [], origins: new Map(), obstacles: [], advice: [] };
  const usable = items.filter(({ problem }) => problem === undefined);
  const ofKind = (...kinds: Trusted["kind"][]) => usable.filter(({ kind }) => kinds.includes(kind));
  const place = ({ name, contents = new Blob() }: Trusted, folder = FOLDER) => {
    plan.files.push({ path: `${folder}/${name}`, contents });
    return `${folder}/${name}`;
  };

  for (const { name } of items.filter((item) => !usable.includes(item))) {
    plan.obstacles.push(`Remove ${name} from step 2, because it cannot be used.`);
  }
  for (const [kind, plural] of [
    ["trust", "trust files"],
    ["rules", "files of rules"],
  ] as const) {
    plan.flags.push(...ofKind(kind).map((item): Flag => [kind, place(item)]));
    if (ofKind(kind).length > 1) {
      plan.obstacles.push(`There are several ${plural} in step 2. Keep only one.`);
    }
  }
  const listing = ofKind("trust")[0]?.listing;
  placeCertificates(plan, listing, ofKind("certificates"));

  for (const key of ofKind("key", "signer")) {
    if (!isAudit) {
      plan.flags.push(key.kind === "key" ? ["key", place(key)] : ["signer", key.keyId ?? ""]);
    } else if (!listing?.signers.some(({ key_id }) => key_id === key.keyId)) {
      plan.obstacles.push(
        `An audit trusts only the keys in the trust file, and ${key.name} is not one of them. Remove it or the trust file.`,
      );
    }
  }
  for (const checkpoint of ofKind("checkpoint")) {
    const path = place(checkpoint, CHECKPOINTS);
    if (isAudit) {
      plan.origins.set(path, checkpoint.origin);
    } else {
      plan.flags.push(["checkpoint", path]);
    }
  }
  if (plan.origins.size > 0) {
    plan.flags.push(["checkpoints", CHECKPOINTS]);
  }
  if (ofKind("key", "signer", "trust").length === 0) {
    plan.advice.push(
      "Add the signer's public key or a trust file in step 2. Without one, nothing can pass.",
    );
  }
  return plan;
}
