/** Finds in a result the logs that can be read, and the findings with the place of each. */
import type { AuditReport, InputReport, Problem, VerifyReport } from "../../runtime/index.js";
import type { Job } from "../work/messages.js";

/** One copy of a trail, or the log of a bundle. */
export interface Log {
  /** Of the trail or the bundle. */
  path: string;
  name: string;
  /** As the report has it. */
  status: string;
  sources: string[];
  /** Only a trail has this. */
  origin?: string;
  /** Only a bundle has this: the path of its log. */
  payloads?: string;
}

/** A line, by its entry in a trail or its number in a bundle's log; or else a whole segment. */
export type Place = { log: Log; entry: number } | { log: Log; segment: number };

export interface PlacedFinding {
  problem: Problem;
  subject: string;
  place?: Place;
}

export interface Contents {
  logs: Log[];
  findings: PlacedFinding[];
  /** The path of each trail, bundle and log that the result is about. */
  checked: string[];
}

interface TrailFacts {
  name: string;
  origin: string;
  sources: { name: string }[];
}

/** These findings about a bundle's log give their line only in their message. */
const LINE_IN_MESSAGE = /(?:^lines?|what is now line|from line) (\d+)/;
const CODES_WITH_LINE_IN_MESSAGE = ["PAYLOAD_MISMATCH", "LINES_UNSEALED"];

function placeOf(problem: Problem, log: Log | undefined, segment: unknown): Place | undefined {
  if (log === undefined) {
    return undefined;
  }
  const isTrail = log.origin !== undefined;
  const entry = isTrail ? problem.log?.entry : problem.log?.line;
  if (typeof entry === "number") {
    return { log, entry };
  }
  const line = LINE_IN_MESSAGE.exec(problem.message)?.[1];
  if (line !== undefined && CODES_WITH_LINE_IN_MESSAGE.includes(problem.error_code)) {
    return { log, entry: Number(line) };
  }
  return isTrail && typeof segment === "number" ? { log, segment } : undefined;
}

function contentsOfAudit({ machines, failures, warnings }: AuditReport): Contents {
  const logs = machines.flatMap(({ name, status, sources, trails }) =>
    trails.flatMap(({ origin, copies }) =>
      copies.map(({ path }) => ({
        path,
        name,
        status,
        origin,
        sources: sources.map((it) => it.name),
      })),
    ),
  );
  const byPath = new Map<string | null, Log>(logs.map((log) => [log.path, log]));
  const findings = [...failures, ...warnings].map((problem) => ({
    problem,
    subject: problem.machine ?? "",
    place: placeOf(problem, byPath.get(problem.path), problem.first_segment),
  }));
  return { logs, findings, checked: logs.map(({ path }) => path) };
}

function logOf(result: InputReport, path: string, payloads: unknown): Log | undefined {
  const { status } = result;
  const trail = result.trail as TrailFacts | null | undefined;
  if (trail) {
    return {
      path,
      status,
      name: trail.name,
      origin: trail.origin,
      sources: trail.sources.map((it) => it.name),
    };
  }
  return typeof payloads === "string"
    ? { path, status, name: payloads, payloads, sources: [] }
    : undefined;
}

export function contentsOf(
  report: AuditReport | VerifyReport,
  { command, flags, paths }: Job,
): Contents {
  if (command === "audit") {
    return contentsOfAudit(report as AuditReport);
  }
  const isBatch = "bundles" in report;
  const contents: Contents = { logs: [], findings: [], checked: [] };
  for (const result of (isBatch ? report.bundles : [report]) as InputReport[]) {
    const path = result.input ?? paths[0] ?? "";
    const log = logOf(result, path, isBatch ? result.log : new Map(flags).get("payloads"));
    contents.checked.push(path, log?.payloads ?? path);
    if (log !== undefined) {
      contents.logs.push(log);
    }
    for (const problem of [...result.failures, ...result.warnings]) {
      contents.findings.push({
        problem,
        subject: log?.name ?? path,
        place: placeOf(problem, log, problem.node_id),
      });
    }
  }
  return contents;
}
