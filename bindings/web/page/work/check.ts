/** Verifies once, and has hats write its report from the saved result. */
import {
  captureCommand,
  FileTree,
  inputOf,
  type AuditReport,
  type BatchSummary,
  type Captured,
  type Program,
} from "../../runtime/index.js";
import { wordsOf, type Job, type Outcome } from "./messages.js";
import { loneResult } from "./saved_json.js";

const decoder = new TextDecoder();

/** Throws unless the command printed something, and agrees with the verdict. */
function printed({ exitCode, stdout, stderr }: Captured, verdict: number): string {
  if (exitCode !== verdict || stdout.length === 0) {
    throw new Error(stderr.trim());
  }
  return decoder.decode(stdout);
}

/** A run over a directory or many inputs always notes what it cannot prove as a whole. */
function isOfLoneInput(lines: string[]): boolean {
  const { summary } = JSON.parse(lines.at(-1) ?? "") as { summary: BatchSummary };
  return summary.inputs === 1 && summary.not_checked.length === 0;
}

export function check(program: Program, files: FileTree, job: Job): Outcome {
  const run = (format: string) =>
    captureCommand(program, [...wordsOf(job), "--format", format], { files });
  const first = run(job.command === "audit" ? "json" : "jsonl");
  const { exitCode } = first;
  const saved = printed(first, exitCode);
  const report = (format: string) => {
    const surroundings = { files: new FileTree([]), stdin: inputOf(first.stdout) };
    return printed(captureCommand(program, ["report", "--format", format], surroundings), exitCode);
  };

  if (job.command === "audit") {
    // `hats report` refuses an audit that could not start. Asking again verifies nothing.
    const hasStarted = (JSON.parse(saved) as AuditReport).error === null;
    return { json: saved, html: hasStarted ? report("html") : printed(run("html"), exitCode) };
  }
  const lines = saved.trimEnd().split("\n");
  const json = isOfLoneInput(lines) ? loneResult(lines[0] ?? "") : report("json");
  return { json, html: report("html") };
}
