/** The options of verify() and audit(). Each is the flag of that name; `maxGap` is `--max-gap`. */

/** A Date, or text such as `2026-05-15` (midnight UTC) or `2026-05-15T14:30:00Z`. */
export type Time = Date | string;

export type OneOrMany = string | readonly string[];

export interface CommonOptions {
  /** Ask only about the sources whose whole name matches. `*` stands for anything. */
  source?: OneOrMany;
  /** A file of rules that the lines must keep. */
  rules?: string;
  /** The longest that a recorder may be down, such as `5m`. */
  maxGap?: string;
  /** The logical timestamp. The default is now. */
  at?: Time;
  /** Check only share `K/N` of the inputs or machines. */
  shard?: string;
  /** The directory that relative paths start from. The default is the process's. */
  cwd?: string;
  /** Cancels the call, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface VerifyOptions extends CommonOptions {
  /** Files of public keys to check signatures with, and to trust. */
  key?: OneOrMany;
  /** The ids of keys to trust, which the evidence carries. */
  signer?: OneOrMany;
  /** A trust file. */
  trust?: string;
  /** Ask about a trail from this time on. */
  since?: Time;
  /** Ask about a trail up to this time, which is not included. */
  until?: Time;
  /** Files of checkpoints, got elsewhere, that a trail must agree with. */
  checkpoint?: OneOrMany;
  /** The log to compare with a bundle, or a directory of logs. */
  payloads?: string;
  /** The seed file of a salted bundle, if it does not lie beside the bundle. */
  saltSeed?: string;
  /** A file of lines, as written by `hats disclose`. */
  excerpt?: string;
  /** The file of a bundle's time stamp. */
  stamp?: string;
  /** An earlier bundle or JSON result that this bundle must continue. */
  extends?: string;
  /** The same, as `NODES:HASH`. */
  continues?: string;
  /** The bundles, in any order, must form one unbroken series. */
  series?: boolean;
  /** Accept a bundle without a seal, whose end may have been cut off. */
  allowUnsealed?: boolean;
  /** For another's hash-chained log, its last record's hash. */
  head?: string;
  /** A pipeline file, which may name only the stages that are built in. */
  pipeline?: string;
  /** With `1.0.0`, judge rules as release 1.0 did. */
  rulesVersion?: string;
  /** The most that a .gz or .zst file may unpack to, such as `500M`. */
  maxUnpacked?: string;
  /** H33: the file of a signed report on this bundle. */
  report?: string;
  /** H33: the file of the bundle that this signed report should be about. */
  bundle?: string;
  /** H33: the file of the data that this receipt should attest. */
  data?: string;
  /** H33: accept a replay bundle or receipt that nobody signed. */
  allowUnsigned?: boolean;
  /** H33: fail the checks that would otherwise be skipped. */
  strict?: boolean;
}

export interface AuditOptions extends CommonOptions {
  /** The trust file: which trails should exist, and whose keys and anchors count. */
  trust: string;
  /** The start of the period. */
  since: Time;
  /** Its end, which is not included. */
  until: Time;
  /** A directory of checkpoints that you got from the witnesses. */
  checkpoints?: string;
}
