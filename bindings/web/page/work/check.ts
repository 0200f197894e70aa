/** Verifies once, and has hats write its report from the saved result. */
import {
  captureCommand,
  FileTree,
  inputOf,
  parseJsonLines,
  type AuditReport,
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

function isOfLoneInput(saved: Uint8Array, { paths }: Job): boolean {
  const results = parseJsonLines(saved) as { input?: string }[];
  return results.length === 2 && paths.length === 1 && results[0]?.input === paths[0];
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
  const isLone = isOfLoneInput(first.stdout, job);
  const json = isLone ? loneResult(saved.slice(0, saved.indexOf("\n"))) : report("json");
  return { json, html: report("html") };
}
