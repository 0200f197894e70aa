/** Names what was given as evidence and not checked, so that a pass cannot seem to cover it. */
import { baseName, parentOf } from "./item.js";
import { EVIDENCE_FOLDER } from "./evidence_plan.js";
import type { Plan } from "./plan.js";

const TRAIL_FILE = /^\d{10}\.(hats\.zst|checkpoint|tsr)$|\.erasure$/;

function foldersAbove(path: string): string[] {
  const parent = parentOf(path);
  return parent === "" ? [] : [parent, ...foldersAbove(parent)];
}

/** `checked` has the path of each trail, bundle and log that the result is about. */
export function leftOut({ roles, replaced }: Plan, checked: string[]): string[] {
  const inputs = new Set(checked);
  const aboveInputs = new Set(checked.flatMap(foldersAbove));
  const isCovered = (name: string) => {
    const path = `${EVIDENCE_FOLDER}/${name}`;
    return (
      aboveInputs.has(path) ||
      (TRAIL_FILE.test(baseName(path)) && foldersAbove(path).some((it) => inputs.has(it))) ||
      inputs.has(path.replace(/\.seed$/, "")) ||
      baseName(path) === "hats-export.json"
    );
  };
  const names = [...roles].flatMap(([{ name, kind, members, hidden }, { isUsed }]) => {
    const within = [...members, ...hidden].map((member) =>
      kind === "archive" ? `${name}/${member}` : member,
    );
    return isUsed ? within.filter((it) => !it.endsWith("/") && !isCovered(it)) : [name];
  });
  return [...replaced.map((name) => `the earlier ${name}`), ...names];
}
