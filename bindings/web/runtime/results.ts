/**
 * The JSON that hats prints, as far as callers commonly need it. The schemas in schemas/ describe
 * all of it, and the other members are there with the type `unknown`.
 */

interface OtherMembers {
  [member: string]: unknown;
}

/** Only VERIFIED is a pass. */
export type Status = "VERIFIED" | "PARTIAL" | "FAILED" | "CHAIN_BREAK" | "ERROR";

/** Where in a log a finding lies. */
export interface LogPlace {
  line: number | null;
  file?: string | null;
  source?: string;
  time?: string;
  entry?: number | null;
}

/** What a finding of `hats verify` and one of `hats audit` have in common. */
export interface Problem extends OtherMembers {
  /** `hats explain CODE` says what it means. */
  error_code: string;
  severity: "failure" | "undecided" | "error" | "fault" | "warning";
  message: string;
  log?: LogPlace | null;
}

export interface Finding extends Problem {
  node_id: number | null;
  stage: string;
  field: string | null;
  expected: string | null;
  actual: string | null;
}

export interface Answer {
  answer: "yes" | "no" | "unknown";
  detail: string | null;
}

/** The result of `hats verify` for one input. */
export interface InputReport extends OtherMembers {
  /** The input's path, where there were many. */
  input?: string;
  status: Status;
  exit_code: number;
  error: string | null;
  /** The kind of evidence, in words. */
  evidence: string | null;
  logical_timestamp: string | null;
  answers: Record<"intact" | "complete" | "trusted", Answer>;
  signers: string[];
  content_hash: string | null;
  run_digest: string | null;
  failures: Finding[];
  warnings: Finding[];
  not_checked: string[];
}

/** What `--series` adds: whether the bundles follow one another. */
export interface SeriesReport extends OtherMembers {
  status: Status;
  exit_code: number;
  error?: string;
  failures: Finding[];
  warnings: Finding[];
  not_checked: string[];
}

export interface BatchSummary extends OtherMembers {
  /** EMPTY is the status of a shard that was given no input. */
  status: Status | "EMPTY";
  exit_code: number;
  inputs: number;
  counts: Record<Status, number>;
  results_digest: string;
  not_checked: string[];
}

/** The result of `hats verify` for many inputs, or for a series. */
export interface BatchReport extends OtherMembers {
  status: Status | "EMPTY";
  exit_code: number;
  bundles: (InputReport | SeriesReport)[];
  summary?: BatchSummary;
}

export type VerifyReport = InputReport | BatchReport;

export type CellState =
  "verified" | "altered" | "missing" | "down" | "unanchored" | "erased" | null;

export interface AuditFinding extends Problem {
  machine: string | null;
  state: CellState;
  since: string | null;
  until: string | null;
  remedy: string | null;
  origin: string | null;
  path: string | null;
}

export interface TrailCopy extends OtherMembers {
  path: string;
  status: Status;
  run_digest: string | null;
}

export interface Machine extends OtherMembers {
  name: string;
  status: Status;
  /** One for each column of the grid. */
  cells: CellState[];
  lines: number;
  trails: (OtherMembers & { origin: string; copies: TrailCopy[] })[];
  sources: (OtherMembers & { name: string; lines: number })[];
  not_checked: string[];
}

/** The result of `hats audit`. */
export interface AuditReport extends OtherMembers {
  format: "hats-audit-1";
  status: Status;
  exit_code: number;
  error: string | null;
  /** The verdict, as a sentence. */
  answer: string;
  since: string | null;
  until: string | null;
  summary: (OtherMembers & { machines: number; machines_verified: number; lines: number }) | null;
  grid: { unit: "hour" | "day" | "month" | "year"; columns: string[] } | null;
  machines: Machine[];
  failures: AuditFinding[];
  warnings: AuditFinding[];
  not_checked: string[];
}
