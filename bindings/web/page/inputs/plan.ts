/** Turns the three steps into one command line, or into a list of what is missing. */
import type { Flag, Job } from "../work/messages.js";
import type { Evidence } from "./evidence.js";
import { planEvidence, type Role } from "./evidence_plan.js";
import { planTrust } from "./trust_plan.js";
import type { Trusted } from "./trusted.js";

/** Times are RFC 3339. What was left out is empty. */
export interface Scope {
  since: string;
  until: string;
  at: string;
  sources: string[];
  maxGap: string;
  obstacles: string[];
}

export interface Plan {
  job: Job;
  hasTrails: boolean;
  roles: Map<Evidence, Role>;
  /** Items that gave way to a later one of the same name. */
  replaced: string[];
  /** While there is one, nothing is run. */
  obstacles: string[];
  /** What would make the check stronger. */
  advice: string[];
}

/** `now` is the logical timestamp if the user gave none. */
export function makePlan(
  items: Evidence[],
  trusted: Trusted[],
  replaced: string[],
  scope: Scope,
  now: string,
): Plan {
  const evidence = planEvidence(items);
  const { hasTrails, roles } = evidence;
  const hasPeriod = scope.since !== "" && scope.until !== "";
  const hasTrustFile = trusted.some(({ listing }) => listing !== undefined);
  const isAudit = hasTrails && hasTrustFile && hasPeriod;
  const trust = planTrust(trusted, isAudit);

  const advice = [...evidence.advice, ...trust.advice];
  const obstacles = [...evidence.obstacles, ...trust.obstacles, ...scope.obstacles];
  if (hasTrails && !hasPeriod && trusted.some(({ listing }) => listing?.trails)) {
    obstacles.push(
      "Give the period in step 3, with both its ends. Without it, a missing machine would go unnoticed.",
    );
  } else if (hasTrails && !hasPeriod) {
    advice.push(
      "Give the period in step 3, with both its ends. Without it, missing days at either end would go unnoticed.",
    );
  }
  for (const name of replaced) {
    advice.push(`${name} replaced an earlier one of that name. To give both, rename one.`);
  }
  const trailFlags: Flag[] = [
    ["since", scope.since],
    ["until", scope.until],
    ...scope.sources.map((pattern): Flag => ["source", pattern]),
    ["max-gap", scope.maxGap],
  ];
  const scopeFlags = trailFlags.filter(([, value]) => value !== "");
  if (scopeFlags.length > 0 && !hasTrails && evidence.paths.length > 0) {
    obstacles.push("Clear the period, sources and outage in step 3. They apply only to trails.");
  }
  const job: Job = {
    command: isAudit ? "audit" : "verify",
    flags: [...trust.flags, ...evidence.flags, ...scopeFlags, ["at", scope.at || now]],
    paths: isAudit ? evidence.auditPaths : evidence.paths,
    files: [...evidence.files, ...trust.files],
    origins: trust.origins,
  };
  return { job, hasTrails, roles, replaced, obstacles, advice };
}
