// Tests the functions of the installed package. test_package.py runs it beside a copy of examples/.
import { audit, verify } from "hats-verify";
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import process from "node:process";
import { test } from "node:test";

const { AbortController, AbortSignal } = globalThis;
const at = "2026-05-15T14:30:00Z";
const acme = { key: "acme.pub.json", at };
const days = { trust: "audit/trust.yaml", since: "2026-05-11", until: "2026-05-14" };

function verdict({ verified, status, exitCode, failures }) {
  return [verified, status, exitCode, failures.length > 0];
}

test("the report is the native one", async () => {
  const args = [
    "verify",
    "--format=json",
    `--at=${at}`,
    "--key=acme.pub.json",
    "--key=web1.pub.json",
    "--max-gap=1m",
    "--source=*.log",
    "web1-trail",
  ];
  const options = {
    key: ["acme.pub.json", "web1.pub.json"],
    at: new Date(at),
    maxGap: "1m",
    source: "*.log",
    series: false,
  };
  assert.deepEqual(
    (await verify("web1-trail", options)).report,
    JSON.parse(execFileSync(process.env.HATS, args)),
  );
});

test("only VERIFIED is verified", async () => {
  const results = await Promise.all([
    verify("bundle.json", acme),
    verify("tampered.json", acme),
    verify(["bundle.json", "tampered.json"], acme),
    verify("bundle.json"),
    verify("absent", acme),
    verify(["bundle.json", "tampered.json"], { ...acme, shard: "1/1000" }),
    audit("audit/trails", { ...days, shard: "1/1000" }),
    audit("audit/trails", days),
    audit(["audit/trails/db1"], days),
    audit("trails", { ...days, cwd: "audit", trust: "trust.yaml", until: new Date("2026-05-18") }),
  ]);
  assert.deepEqual(results.map(verdict), [
    [true, "VERIFIED", 0, false],
    [false, "FAILED", 1, true],
    [false, "FAILED", 1, true],
    [false, "PARTIAL", 3, true],
    [false, "ERROR", 2, false],
    [false, "EMPTY", 0, false],
    [false, "EMPTY", 0, false],
    [true, "VERIFIED", 0, false],
    [false, "PARTIAL", 3, true],
    [false, "FAILED", 1, true],
  ]);
  assert.match(results[4].error, /absent: cannot open/);
});

test("a path is never taken for a flag", async () => {
  assert.match((await verify("--help", acme)).error, /--help: cannot open/);
});

test("an option that is not understood is an error", async () => {
  const wrong = [
    { rule: "r" },
    { "max-gap": "1m" },
    { constructor: "x" },
    { checkpoints: "d" },
    Object.create({ rule: "r" }),
    { rules: undefined },
    { rules: null },
    { rules: "" },
    { rules: ["a", "b"] },
    { key: [1] },
    { checkpoint: [] },
    { allowUnsealed: "false" },
    { at: new Date(NaN) },
    { at: 0 },
    { signal: {} },
    new Map([["rules", "r"]]),
    "acme.pub.json",
    null,
  ];
  for (const options of wrong) {
    await assert.rejects(verify("bundle.json", options), TypeError);
  }
  await assert.rejects(
    audit("audit/trails", { ...days, key: "k" }),
    /audit\(\) has no option "key"/,
  );
  for (const paths of [[], "", undefined, ["a\0b"]]) {
    await assert.rejects(verify(paths, acme), TypeError);
  }
});

test("each option is a flag of its command", async () => {
  for (const call of [verify, audit]) {
    const help = execFileSync(process.env.HATS, [call.name, "--help"], { encoding: "utf8" });
    const { message } = await call("x", { unknown: 1 }).catch((error) => error);
    const names = message.split("it has ")[1].split(", ");
    const flags = names.map((name) => name.replace(/[A-Z]/g, "-$&").toLowerCase());
    assert.deepEqual(
      flags.filter((flag) => !help.includes(`  --${flag} `)),
      ["cwd", "signal"],
    );
  }
});

test("a run without a report rejects", async () => {
  await assert.rejects(
    verify("bundle.json", { cwd: "absent" }),
    /cannot enter the working directory/,
  );
});

test("the event loop goes on: it can feed the pipe that is being verified", async () => {
  execFileSync("mkfifo", ["pipe"]);
  const result = verify("bundle.json", { at, trust: "pipe" });
  await writeFile("pipe", "signers: []\n");
  assert.equal((await result).verified, false);
  assert.equal((await result).report.trust_checked, true);
});

test("calls can be cancelled, running or waiting, and later ones still run", async () => {
  await assert.rejects(verify("bundle.json", { signal: AbortSignal.abort() }), {
    name: "AbortError",
  });
  const controllers = Array.from(
    { length: availableParallelism() + 2 },
    () => new AbortController(),
  );
  const calls = controllers.map(({ signal }) =>
    verify("bundle.json", { ...acme, signal }).catch((error) => error),
  );
  await new Promise(process.nextTick); // they have started, and no answer can have been heard yet
  controllers.forEach((controller) => controller.abort("enough"));
  assert.deepEqual(new Set(await Promise.all(calls)), new Set(["enough"]));
  assert.equal((await verify("bundle.json", acme)).verified, true);
});

test("require gives the same functions", () => {
  assert.equal(createRequire(import.meta.url)("hats-verify").verify, verify);
});
