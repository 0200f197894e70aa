/** Works out what each item of evidence is for, and so which paths and flags hats is given. */
import { counted } from "../text.js";
import type { Flag } from "../work/messages.js";
import type { Evidence } from "./evidence.js";
import type { NamedFile } from "./item.js";
import { KIND_WORDS, kindOfName } from "./recognise.js";

/** All evidence lies beneath this folder, and nothing that is trusted does. */
export const EVIDENCE_FOLDER = "evidence";

/** Where segments go that were given without their folder. */
const LOOSE_TRAIL = `${EVIDENCE_FOLDER}/trail`;

export interface Role {
  words: string;
  isUsed: boolean;
}

export interface EvidencePlan {
  hasTrails: boolean;
  files: NamedFile[];
  flags: Flag[];
  /** For `hats verify`. */
  paths: string[];
  /** For `hats audit`, which finds the exports in a folder by itself. */
  auditPaths: string[];
  roles: Map<Evidence, Role>;
  obstacles: string[];
  advice: string[];
}

const TRUST_KINDS = ["key", "trust", "certificates", "rules", "checkpoint"];
const TRAIL_PARTS = ["segment", "checkpoint", "stamp", "erasure"];
const BUNDLE_FLAGS = { seed: "salt-seed", stamp: "stamp", excerpt: "excerpt" } as const;

function unpacked(name: string): string {
  return name.replace(/\.(gz|zst)$/, "");
}

/** The name of the log that hats looks for beside a bundle, if the name is a bundle's. */
function logOf(bundle: string): string | undefined {
  return /^(.*)\.hats\.json$/.exec(unpacked(bundle))?.[1];
}

function membersOfKind(item: Evidence, kind: string): string[] {
  return item.members.filter((path) => kindOfName(path) === kind);
}

function exportsIn(item: Evidence): string[] {
  return item.kind === "folder" ? membersOfKind(item, "archive") : [];
}

function holdsTrails(item: Evidence): boolean {
  return item.kind === "archive" || item.trails > 0 || exportsIn(item).length > 0;
}

function pathOf(name: string): string {
  return `${EVIDENCE_FOLDER}/${name}`;
}

function use(plan: EvidencePlan, item: Evidence, words: string, folder = EVIDENCE_FOLDER): void {
  plan.roles.set(item, { words, isUsed: true });
  for (const { path, contents } of item.files) {
    plan.files.push({ path: `${folder}/${path}`, contents });
  }
}

function describeTrails(item: Evidence): string {
  if (item.kind === "archive") {
    if (item.members.length === 0) {
      return "A ZIP file whose contents cannot be listed. It may be cut short.";
    }
    return item.trails > 0
      ? `An export with ${counted(item.trails, "trail")}.`
      : "A ZIP file in which no trail was found. If it holds bundles or another ZIP file, unzip it first.";
  }
  const counts = { trail: item.trails, "ZIP file": exportsIn(item).length };
  const held = Object.entries(counts).filter(([, count]) => count > 0);
  return `A folder with ${held.map(([noun, count]) => counted(count, noun)).join(" and ")}.`;
}

function planTrails(plan: EvidencePlan, items: Evidence[]): void {
  for (const item of items.filter(holdsTrails)) {
    use(plan, item, describeTrails(item));
    const isSearched = item.kind === "archive" || item.trails > 0;
    plan.paths.push(...[...(isSearched ? [item.name] : []), ...exportsIn(item)].map(pathOf));
    plan.auditPaths.push(pathOf(item.name));
  }
  if (items.some(({ kind }) => kind === "segment")) {
    for (const item of items.filter(({ kind }) => TRAIL_PARTS.includes(kind))) {
      use(plan, item, "A part of a trail.", LOOSE_TRAIL);
    }
    plan.paths.push(LOOSE_TRAIL);
    plan.auditPaths.push(LOOSE_TRAIL);
  }
  const hasBundles = (item: Evidence) => membersOfKind(item, "bundle").length > 0;
  for (const item of items) {
    if (item.kind === "bundle" || (hasBundles(item) && !holdsTrails(item))) {
      plan.obstacles.push(
        `Check bundles and trails separately. Remove ${item.name}, or the trails.`,
      );
    } else if (hasBundles(item) && item.isFolder) {
      plan.obstacles.push(
        `${item.name} has bundles as well as trails or ZIP files, and they need separate checks. Remove it, and add only one kind from it.`,
      );
    } else if (hasBundles(item) && item.trails > 0) {
      plan.advice.push(`${item.name} has bundles as well as trails. Check those by themselves.`);
    }
  }
}

function planOneBundle(plan: EvidencePlan, bundle: Evidence, items: Evidence[]): void {
  use(plan, bundle, "A bundle: the signed digests of a log.");
  plan.paths.push(pathOf(bundle.name));
  const named = items.find(({ name }) => unpacked(name) === logOf(bundle.name));
  const others = items.filter(({ kind }) => kind === "other");
  const log = named ?? (others.length === 1 ? others[0] : undefined);
  if (log !== undefined) {
    use(plan, log, `Taken as the log of ${bundle.name}.`);
    plan.flags.push(["payloads", pathOf(log.name)]);
    if (named === undefined && logOf(bundle.name) !== undefined) {
      plan.advice.push(
        `${log.name} is taken as the log of ${bundle.name}, though their names differ. If it is another file, the check will fail.`,
      );
    }
  } else if (others.length > 1) {
    plan.obstacles.push("Several files could be the bundle's log. Remove all but the right one.");
  } else if (!items.some(({ kind }) => kind === "excerpt")) {
    plan.advice.push(
      "Add the bundle's log in step 1. A bundle alone says nothing about the log's lines.",
    );
  }
  for (const [kind, flag] of Object.entries(BUNDLE_FLAGS)) {
    const item = items.find((it) => it.kind === kind && it !== log);
    if (item !== undefined) {
      use(plan, item, `The bundle's ${kind === "stamp" ? "time stamp" : kind}.`);
      plan.flags.push([flag, pathOf(item.name)]);
    }
  }
}

/** hats pairs bundles with their logs and seeds by name, and says what any other file is. */
function planByName(plan: EvidencePlan, items: Evidence[]): void {
  const names = items.flatMap((item) => (item.isFolder ? item.members : [item.name]));
  const logs = new Set(names.map(logOf));
  const isLog = (name: string) => logs.has(unpacked(name));
  for (const item of items) {
    if (item.kind === "seed" || (!item.isFolder && isLog(item.name))) {
      use(plan, item, item.kind === "seed" ? "A bundle's seed." : "A bundle's log.");
    } else if (item.kind === "bundle") {
      use(plan, item, "A bundle: the signed digests of a log.");
      plan.paths.push(pathOf(item.name));
    } else if (item.kind === "folder" || item.kind === "other") {
      const bundles = membersOfKind(item, "bundle").length;
      const unknown =
        "This does not look like evidence. If it is a log, add its bundle, which ends in .hats.json.";
      use(plan, item, bundles > 0 ? `A folder with ${counted(bundles, "bundle")}.` : unknown);
      plan.paths.push(pathOf(item.name));
    }
  }
  const hasLogs = items.some((item) => (item.isFolder ? item.members : [item.name]).some(isLog));
  if (hasLogs) {
    const [only] = items;
    const isOneFolder = items.length === 1 && only !== undefined;
    plan.flags.push(["payloads", isOneFolder ? pathOf(only.name) : EVIDENCE_FOLDER]);
  } else if (names.some((name) => kindOfName(name) === "bundle")) {
    const hasOthers = names.some((name) => !/\.hats\.json(\.\w+)*$/.test(name));
    (hasOthers ? plan.obstacles : plan.advice).push(
      "No bundle has its log beside it, and a bundle alone says nothing about the log's lines. The log of app.log.hats.json must be called app.log. Or check one bundle at a time.",
    );
  }
}

function whyUnused({ kind }: Evidence): string {
  const what = `Not used: this is ${kind === "folder" ? "a folder without a trail" : KIND_WORDS[kind]}.`;
  if (TRUST_KINDS.includes(kind)) {
    return `${what} What comes with the evidence is never trusted. If you got it by another channel, add it in step 2.`;
  }
  return kind === "secret" ? `${what} Its owner should never have handed it over.` : what;
}

export function planEvidence(items: Evidence[]): EvidencePlan {
  const plan: EvidencePlan = {
    hasTrails: items.some((item) => holdsTrails(item) || item.kind === "segment"),
    files: [],
    flags: [],
    paths: [],
    auditPaths: [],
    roles: new Map(),
    obstacles: [],
    advice: [],
  };
  const [bundle, ...moreBundles] = items.filter(({ kind }) => kind === "bundle");
  if (plan.hasTrails) {
    planTrails(plan, items);
  } else if (bundle && moreBundles.length === 0 && !items.some(({ isFolder }) => isFolder)) {
    planOneBundle(plan, bundle, items);
  } else {
    planByName(plan, items);
  }
  for (const item of items.filter((it) => !plan.roles.has(it))) {
    plan.roles.set(item, { words: whyUnused(item), isUsed: false });
  }
  if (plan.paths.length === 0) {
    plan.obstacles.push(
      "Add the evidence in step 1: an export, a folder of trails, or a bundle and its log.",
    );
  }
  return plan;
}
