// test_package.py type-checks this against the installed package, as a module of either kind.
import { audit, verify, type Finding, type VerifyOptions } from "hats-verify";

export async function check(): Promise<unknown[]> {
  const options: VerifyOptions = { key: ["a.pub.json"], since: new Date(), allowUnsealed: false };
  const result = await verify("trail", options);
  const verified: boolean = result.verified;
  const failures: readonly Finding[] = result.failures;
  const fleet = await audit(["trails"], {
    trust: "t.yaml",
    since: "2026-05-11",
    until: "2026-05-12",
  });
  const names: string[] = fleet.report.machines.map((machine) => machine.name);

  // @ts-expect-error: the option is `rules`
  await verify("trail", { rule: "rules.yaml" });
  // @ts-expect-error: an audit needs its period
  await audit("trails", { trust: "t.yaml" });
  // @ts-expect-error: there is no such status
  const isPassed = result.status === "PASSED";
  // @ts-expect-error: the promise was not awaited
  const isEarly = verify("trail").verified;
  return [verified, failures, names, isPassed, isEarly];
}
