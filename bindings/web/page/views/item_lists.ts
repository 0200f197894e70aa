/** Shows what was given in steps 1 and 2. */
import type { Evidence } from "../inputs/evidence.js";
import type { Role } from "../inputs/evidence_plan.js";
import { baseName } from "../inputs/item.js";
import type { Trusted, TrustListing } from "../inputs/trusted.js";
import { counted, plainTime, someOf } from "../text.js";
import { button, byId, element, fill, type Content } from "./dom.js";

/** A longer list of signers starts folded. */
const MOST_SIGNERS_OPEN = 8;

function row(name: string, isUsed: boolean, remove: () => void, details: Content[]): HTMLElement {
  const about = element("div", "", element("bdi", "name", name), ...details);
  return element("li", isUsed ? "" : "unused", about, button("Remove", name, remove));
}

function line(...contents: Content[]): HTMLElement {
  return element("p", "", ...contents);
}

export function showEvidence(
  items: Evidence[],
  roles: Map<Evidence, Role>,
  remove: (item: Evidence) => void,
): void {
  const rows = items.map((item) => {
    const { words = "", isUsed = false } = roles.get(item) ?? {};
    const details = [line(words)];
    if (item.strayKeys.length > 0) {
      const names = someOf(item.strayKeys.map(baseName));
      details.push(
        element(
          "p",
          "caution",
          `Not trusted: ${names}. Whoever could forge the logs could add a key to match.`,
        ),
      );
    }
    return row(
      item.name,
      isUsed,
      () => {
        remove(item);
      },
      details,
    );
  });
  fill(byId("evidence-list"), ...rows);
}

function keyLine(label: string, keyId: string): HTMLElement {
  return line(element("bdi", "", label), " ", element("code", "key-id", keyId));
}

function describeListing({ signers, trails, erasers, anchors }: TrustListing): HTMLElement[] {
  const keys = [
    ...signers.map(({ name, key_id, revoked_at }) =>
      keyLine(revoked_at ? `${name} (revoked ${plainTime(revoked_at)})` : name, key_id),
    ),
    ...erasers.map(({ name, key_id }) => keyLine(`${name} (may erase lines)`, key_id)),
    ...(anchors?.witnesses ?? []).map((key) => keyLine("Witness", key)),
    ...(anchors?.authorities ?? []).map(({ name, certificates }) =>
      keyLine(`${name} (stamps the time)`, certificates),
    ),
  ];
  const folded = element(
    "details",
    "",
    element("summary", "", `It trusts ${counted(keys.length, "key")}`),
  );
  for (const key of keys) {
    folded.append(key);
  }
  folded.open = keys.length <= MOST_SIGNERS_OPEN;
  const names = [...new Set(trails?.map(({ name }) => name))];
  const expected =
    trails === null
      ? "It lists no machines, so a missing one would go unnoticed."
      : `It expects ${counted(names.length, "machine")}: ${someOf(names, 6)}.`;
  return [line(`A trust file. ${expected}`), folded];
}

function describeTrusted({ kind, problem, listing, keyId }: Trusted): HTMLElement[] {
  if (problem !== undefined) {
    return [line(problem)];
  }
  if (listing !== undefined) {
    return describeListing(listing);
  }
  if (keyId !== undefined) {
    return [keyLine(kind === "key" ? "A public key, with the id" : "The key with the id", keyId)];
  }
  if (kind === "certificates") {
    return [line("Certificates of an authority that stamps the time.")];
  }
  return [
    line(
      kind === "rules"
        ? "Rules that the lines must keep."
        : "A checkpoint that its trail must agree with.",
    ),
  ];
}

export function showTrusted(
  items: Trusted[],
  evidence: Evidence[],
  remove: (item: Trusted) => void,
): void {
  const namesInEvidence = new Set(
    evidence.flatMap(({ name, strayKeys }) => [name, ...strayKeys.map(baseName)]),
  );
  const rows = items.map((item) => {
    const details = describeTrusted(item);
    if (item.problem === undefined && namesInEvidence.has(item.name)) {
      details.push(
        element(
          "p",
          "caution",
          "The evidence has a file of this name too. If this one came with it, confirm what it says by another channel.",
        ),
      );
    }
    return row(
      item.name,
      item.problem === undefined,
      () => {
        remove(item);
      },
      details,
    );
  });
  fill(byId("trust-list"), ...rows);
}
