/** The page lists a ZIP file before anything has checked it, so any bytes must end soon. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { listZip } from "../../../../bindings/web/page/inputs/zip_listing.js";

const ENTRY_SIZE = 46;

function anExport(): Uint8Array<ArrayBuffer> {
  const scratch = mkdtempSync(join(tmpdir(), "hats-test-"));
  const path = join(scratch, "day.zip");
  const day = ["--since", "2026-05-11", "--until", "2026-05-12"];
  try {
    const words = ["export", ...day, "-o", path, "../../examples/audit/trails/web1"];
    execFileSync(process.env.HATS ?? "hats", words, { stdio: "ignore" });
    return new Uint8Array(readFileSync(path));
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

const sound = anExport();

test("an export is listed, and its description can be read", async () => {
  const members = await listZip(new Blob([sound]));
  assert.ok(members.some(({ path }) => path === "web1/0000000000.hats.zst"));
  const description = members.find(({ path }) => path === "hats-export.json");
  assert.match((await description?.text()) ?? "", /2026-05-11/);
});

test("a spoilt one is listed within its size, or refused", async () => {
  let seed = 1;
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  const outcomes = new Set<string>();
  for (let round = 0; round < 2000; round++) {
    const bytes = sound.slice(0, sound.length - (round % 10 === 0 ? below(sound.length) : 0));
    for (let changes = 1 + below(4); changes > 0; changes--) {
      const at = round % 4 === 0 ? below(100) : bytes.length - 1 - below(400);
      bytes.fill([0, 8, 255, below(256)][below(4)] ?? 0, at, at + 1 + below(4));
    }
    const members = await listZip(new Blob([bytes])).catch((error: unknown) => {
      assert.ok(error instanceof RangeError, `round ${String(round)}: ${String(error)}`);
    });
    outcomes.add(members === undefined ? "refused" : "listed");
    assert.ok((members?.length ?? 0) <= bytes.length / ENTRY_SIZE);
    await Promise.allSettled(members?.map((member) => member.text()) ?? []);
  }
  assert.equal(outcomes.size, 2);
});
