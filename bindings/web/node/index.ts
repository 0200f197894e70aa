/** The functions of the hats-verify package. */
import { resolve } from "node:path";

import type {
  AuditFinding,
  AuditReport,
  Finding,
  Status,
  VerifyReport,
} from "../runtime/results.js";
import { commandLine } from "./arguments.js";
import type { AuditOptions, CommonOptions, OneOrMany, VerifyOptions } from "./options.js";
import { runInThread } from "./threads.js";

export type * from "../runtime/results.js";
export type * from "./options.js";

/** Test `verified`. The object itself is truthy whatever the verdict. */
export interface Result<Report, Failure> {
  /** True only if the status is VERIFIED. */
  readonly verified: boolean;
  /** EMPTY is the status of a shard that was given no input. */
  readonly status: Status | "EMPTY";
  /** 0 VERIFIED or EMPTY; 1 FAILED or CHAIN_BREAK; 2 ERROR; 3 PARTIAL; 4 the verifier is at fault. */
  readonly exitCode: number;
  /** Why an input could not be checked: the first one, if there are several. */
  readonly error: string | null;
  /** What failed or could not be established, in all of the inputs. */
  readonly failures: readonly Failure[];
  /** All that the command prints with `--format json`. */
  readonly report: Report;
}

export type VerifyResult = Result<VerifyReport, Finding>;
export type AuditResult = Result<AuditReport, AuditFinding>;

interface Part<Failure> {
  error?: string | null;
  failures?: Failure[];
}

async function run<Report extends VerifyReport | AuditReport, Failure>(
  args: string[],
  { cwd = ".", signal }: CommonOptions,
): Promise<Result<Report, Failure>> {
  const { exitCode, stdout, stderr } = await runInThread(args, resolve(cwd), signal);
  const text = new TextDecoder().decode(stdout);
  // A run that ends early leaves the outermost object open.
  const report = text.endsWith("\n}\n") ? (JSON.parse(text) as Report) : undefined;
  if (report?.exit_code !== exitCode) {
    throw new Error(stderr.trim() || `hats ended with exit code ${exitCode} and no report`);
  }
  const parts = [report, ...((report.bundles ?? []) as unknown[])] as Part<Failure>[];
  const isEmptyAudit =
    exitCode === 0 && Array.isArray(report.machines) && report.machines.length === 0;
  const status = isEmptyAudit ? "EMPTY" : report.status;
  return {
    verified: exitCode === 0 && status === "VERIFIED",
    status,
    exitCode,
    error: parts.find((part) => typeof part.error === "string")?.error ?? null,
    failures: parts.flatMap((part) => part.failures ?? []),
    report,
  };
}

/**
 * Says whether evidence is intact, complete and from a signer that you trust, as `hats verify` does.
 * It rejects if an option is unknown or of the wrong type, or if the run ends without a report.
 * @param evidence The paths of trails, exports, bundles, logs, or directories of them.
 */
export async function verify(
  evidence: OneOrMany,
  options: VerifyOptions = {},
): Promise<VerifyResult> {
  return run(commandLine("verify", evidence, options), options);
}

/**
 * Says whether these are all the logs of every machine for a period, as `hats audit` does.
 * It rejects if an option is unknown or of the wrong type, or if the run ends without a report.
 * @param paths The paths of trails, exports, or directories of them.
 */
export async function audit(paths: OneOrMany, options: AuditOptions): Promise<AuditResult> {
  return run(commandLine("audit", paths, options), options);
}
