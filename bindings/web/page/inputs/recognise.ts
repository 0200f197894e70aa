/**
 * Guesses what a file is, in order to name it and to choose the flag that it goes with. hats reads
 * the file again, so a wrong guess ends in an error and never in a pass.
 */
import { baseName, type NamedFile } from "./item.js";

export const KIND_WORDS = {
  archive: "a ZIP file",
  segment: "a segment of a trail",
  erasure: "an erasure of a trail",
  bundle: "a bundle",
  seed: "a bundle's seed",
  excerpt: "an excerpt of a log",
  stamp: "a time stamp",
  key: "a public key",
  secret: "a secret key",
  trust: "a trust file",
  certificates: "a file of certificates",
  rules: "a file of rules",
  checkpoint: "a checkpoint",
  pipeline: "a pipeline file",
  result: "a saved result",
  other: "a file of no kind that this page knows",
} as const;

export type Kind = keyof typeof KIND_WORDS;

const HEAD_SIZE = 256 * 1024;

const BY_NAME: [RegExp, Kind][] = [
  [/^\d{10}\.hats\.zst$/, "segment"],
  [/\.hats\.json(\.gz|\.zst)?$/, "bundle"],
  [/\.erasure$/, "erasure"],
  [/\.tsr$/i, "stamp"],
  [/\.zip$/i, "archive"],
];

/** The first row that names a top-level member of the file wins. */
const BY_MEMBER: [string[], Kind][] = [
  [["hats_secret_key"], "secret"],
  [["hats_salt_seed"], "seed"],
  [["hats_excerpt"], "excerpt"],
  [["exit_code"], "result"],
  [["nodes"], "bundle"],
  [["ml_dsa_65"], "key"],
  [["signers", "trails", "erasers", "anchors"], "trust"],
  [["reader", "checks", "extensions"], "pipeline"],
  [["rules"], "rules"],
];

const BY_TEXT: [RegExp, Kind][] = [
  // eslint-disable-next-line no-control-regex -- a ZIP file starts with these bytes
  [/^PK\x03\x04/, "archive"],
  [/^-----BEGIN [A-Z ]*PRIVATE KEY-----/m, "secret"],
  [/^-----BEGIN CERTIFICATE-----/m, "certificates"],
  [/^.+\r?\n\d+\r?\n[\w+/]{43}=\r?\n/, "checkpoint"],
  [/^\s*\{(?=[^]*"bundle_id")(?=[^]*"nodes"\s*:\s*\[)/, "bundle"],
];

export function kindOfName(path: string): Kind | undefined {
  return BY_NAME.find(([pattern]) => pattern.test(baseName(path)))?.[1];
}

/** The start of a file as text. Windows programs often save UTF-16. */
export async function headOf(contents: Blob): Promise<string> {
  const bytes = new Uint8Array(await contents.slice(0, HEAD_SIZE).arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  return new TextDecoder(encoding).decode(bytes);
}

/** Of JSON that is cut short, this gives only the first. */
function topLevelMembers(text: string): string[] {
  try {
    return Object.keys(JSON.parse(text) as object);
  } catch {
    const pattern = /^\s*\{/.test(text) ? /^\s*\{\s*"?(\w+)"?\s*:/g : /^["']?(\w+)["']? *:/gm;
    return Array.from(text.matchAll(pattern), (match) => match[1] ?? "");
  }
}

export async function kindOf({ path, contents }: NamedFile): Promise<Kind> {
  const head = await headOf(contents);
  const members = topLevelMembers(head);
  return (
    kindOfName(path) ??
    BY_MEMBER.find(([names]) => names.some((name) => members.includes(name)))?.[1] ??
    BY_TEXT.find(([pattern]) => pattern.test(head))?.[1] ??
    "other"
  );
}
