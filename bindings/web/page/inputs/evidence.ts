/** Looks into an item that was given as evidence. It verifies nothing. */
import { baseName, parentOf, type Item } from "./item.js";
import { headOf, kindOf, kindOfName, type Kind } from "./recognise.js";
import { listZip, type Member } from "./zip_listing.js";

/** What an export says that it covers. Nobody signs this. */
export interface Claim {
  since: string;
  until: string;
  sources: string[];
}

export interface Evidence extends Item {
  kind: Kind | "folder";
  /** The paths within a folder or a ZIP file. */
  members: string[];
  /** The paths that hats passes over, because a name in them starts with a dot. */
  hidden: string[];
  /** How many folders in it hold segments. */
  trails: number;
  /** Members that are named like keys or trust files. */
  strayKeys: string[];
  claim?: Claim;
}

/** What a desktop leaves in a folder, and a recorder in its trail. */
const CLUTTER = /(^|\/)(__MACOSX\/|\.recorder\/|(\._[^/]*|\.DS_Store|desktop\.ini|Thumbs\.db)$)/;

function isHidden(path: string): boolean {
  return path.includes("/.");
}

function isInView({ path }: { path: string }): boolean {
  return !isHidden(path) && !CLUTTER.test(path);
}

const MOST_FILES_BESIDE_A_BUNDLE = 20;

function isTime(value: unknown): value is string {
  return (
    typeof value === "string" &&
    /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/.test(value) &&
    !Number.isNaN(Date.parse(value))
  );
}

async function claimAmong(members: Member[]): Promise<Claim | undefined> {
  const description = members.find(({ path }) => baseName(path) === "hats-export.json");
  try {
    const text = (await description?.text()) ?? "{}";
    const { since, until, sources } = JSON.parse(text) as Record<string, unknown>;
    return isTime(since) && isTime(until) && Array.isArray(sources)
      ? { since, until, sources: sources.map(String) }
      : undefined;
  } catch {
    return undefined; // hats too ignores a malformed description
  }
}

async function contentsOf(item: Item): Promise<[Evidence["kind"], Member[]]> {
  const [file] = item.files;
  if (item.isFolder || file === undefined) {
    return [
      "folder",
      item.files.map(({ path, contents }) => ({ path, text: () => headOf(contents) })),
    ];
  }
  const kind = await kindOf(file);
  // The check says what is wrong with a damaged ZIP file.
  return [kind, kind === "archive" ? await listZip(file.contents).catch(() => []) : []];
}

async function surveyOne(item: Item): Promise<Evidence> {
  const [kind, all] = await contentsOf(item);
  const members = all.filter(isInView);
  const paths = members.map(({ path }) => path);
  const segments = paths.filter((path) => kindOfName(path) === "segment");
  return {
    ...item,
    kind,
    members: paths,
    hidden: all.map(({ path }) => path).filter((path) => isHidden(path) && !CLUTTER.test(path)),
    trails: new Set(segments.map(parentOf)).size,
    strayKeys: paths.filter((path) => /\.(pub\.json|ya?ml|pem)$/i.test(path)),
    claim: await claimAmong(members),
  };
}

/** A folder with one bundle is taken file by file, so that its log is found under any name. */
export async function surveyEvidence(item: Item): Promise<Evidence[]> {
  const whole = await surveyOne(item);
  const files = item.files.filter(isInView);
  if (!item.isFolder || whole.trails > 0 || files.length > MOST_FILES_BESIDE_A_BUNDLE) {
    return [whole];
  }
  const parts = await Promise.all(
    files.map((file) => surveyOne({ name: file.path, isFolder: false, files: [file] })),
  );
  const count = (wanted: Kind) => parts.filter(({ kind }) => kind === wanted).length;
  return count("bundle") === 1 && count("archive") === 0
    ? parts.map((part) => (part.kind === "bundle" ? { ...part, hidden: whole.hidden } : part))
    : [whole];
}
