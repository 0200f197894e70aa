/** Has hats read what the user gives as trusted, so that the page can show what that is. */
import { EXIT } from "../../runtime/instance.js";
import type { Verifier } from "../work/verifier.js";
import type { Item, NamedFile } from "./item.js";
import { headOf, KIND_WORDS, kindOf, type Kind } from "./recognise.js";

interface Party {
  name: string;
  key_id: string;
  revoked_at?: string | null;
}

/** What `hats trust list` prints. */
export interface TrustListing {
  signers: Party[];
  trails: { name: string }[] | null;
  erasers: Party[];
  anchors: {
    witnesses: string[];
    quorum: number;
    authorities: { name: string; certificates: string }[];
  } | null;
}

export interface Trusted {
  name: string;
  /** A `signer` is a key id that was typed, and has no file. */
  kind: Kind | "signer";
  contents?: Blob;
  keyId?: string;
  listing?: TrustListing;
  /** The trail that a checkpoint is about. */
  origin?: string;
  /** Why it cannot be used. */
  problem?: string;
}

const EVIDENCE_KINDS = ["archive", "segment", "bundle"];

/** What `hats trust` prints about one file, or else its complaint. It throws if hats is at fault. */
async function askTrust(
  verifier: Verifier,
  args: string[],
  file: NamedFile,
): Promise<{ printed: string } | { complaint: string }> {
  const { exitCode, stdout, stderr } = await verifier.ask("command", {
    args: ["trust", ...args],
    files: [file],
  });
  const complaint = stderr.replace(/^hats: /, "").trim();
  if (exitCode === EXIT.fault) {
    throw new Error(complaint);
  }
  return exitCode === 0 ? { printed: stdout } : { complaint };
}

async function readKey(verifier: Verifier, contents: Blob): Promise<Partial<Trusted>> {
  const answer = await askTrust(verifier, ["id", "key"], { path: "key", contents });
  return "printed" in answer
    ? { keyId: answer.printed.trim() }
    : { problem: "This public key is damaged. Ask for it again." };
}

async function readTrust(verifier: Verifier, file: NamedFile): Promise<Partial<Trusted>> {
  const answer = await askTrust(verifier, ["list", "--format=json", `--trust=${file.path}`], file);
  return "printed" in answer
    ? { listing: JSON.parse(answer.printed) as TrustListing }
    : { problem: `This trust file cannot be read: ${answer.complaint}` };
}

async function surveyOne(verifier: Verifier, item: Item): Promise<Trusted> {
  const { name } = item;
  const [file] = item.files;
  if (item.isFolder || file === undefined) {
    return {
      name,
      kind: "other",
      problem: "This is a folder. Add each file that you trust by itself.",
    };
  }
  const { contents } = file;
  const kind = await kindOf(file);
  const found = { name, kind, contents };
  const what = `This is ${KIND_WORDS[kind]}.`;
  switch (kind) {
    case "key":
      return { ...found, ...(await readKey(verifier, contents)) };
    case "trust":
      return { ...found, ...(await readTrust(verifier, file)) };
    case "certificates":
    case "rules":
      return found;
    case "checkpoint":
      return { ...found, origin: (await headOf(contents)).split(/\r?\n/)[0] };
    case "secret":
      return { name, kind, problem: `${what} You need the public key, which ends in .pub.json.` };
    case "pipeline":
      return {
        name,
        kind,
        problem: `${what} This page cannot run its stages, so it cannot make that check. Use the hats command.`,
      };
    case "other":
    case "result":
      return {
        name,
        kind,
        problem: "This is not a public key, a trust file, rules or a checkpoint.",
      };
    default:
      return { name, kind, problem: `${what} It belongs with the evidence, in step 1.` };
  }
}

/** For the items of one drop or choice. If evidence is among them, none is trusted. */
export async function surveyTrusted(verifier: Verifier, items: Item[]): Promise<Trusted[]> {
  const all = await Promise.all(items.map((item) => surveyOne(verifier, item)));
  const hasEvidence =
    items.some(({ isFolder }) => isFolder) || all.some(({ kind }) => EVIDENCE_KINDS.includes(kind));
  const problem =
    "Not trusted, because it came with evidence. If you got it by another channel, add it by itself.";
  return all.map((it) =>
    hasEvidence ? { name: it.name, kind: it.kind, problem: it.problem ?? problem } : it,
  );
}

export function typedSigner(text: string): Trusted {
  const keyId = text.replace(/\s/g, "").toLowerCase();
  return /^[0-9a-f]{64}$/.test(keyId)
    ? { name: `Key ${keyId.slice(0, 16)}`, kind: "signer", keyId }
    : {
        name: text,
        kind: "signer",
        problem: "A key id has 64 characters, each from 0 to 9 or a to f.",
      };
}
