/** The requests of bindings/web/module/lines.c, which is built only into the module. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { test } from "node:test";

import { SOURCE } from "../../../../bindings/web/build_inputs.js";
import { FileTree, LinesSession, type SlicedFile } from "../../../../bindings/web/runtime/index.js";
import { contentsOf, program } from "./program.js";

interface Line {
  text: string;
  source: string;
  entry: number;
  time: number;
}

const AT = "2026-05-15T14:30:00Z";
const TRAILS = `${SOURCE}/tests/data/trail`;
const TRUST = "trust/plain.yaml";
const { files } = contentsOf(TRAILS);

function ask<Answer>(session: LinesSession, request: object): Answer {
  const { exitCode, values, stderr } = session.request(request);
  assert.deepEqual([exitCode, values.length], [0, 1], JSON.stringify([request, values, stderr]));
  return values[0] as Answer;
}

function opened(path: string, among: SlicedFile[] = files): LinesSession {
  const session = new LinesSession(program, { files: new FileTree(among), directory: TRAILS });
  assert.deepEqual(ask(session, { open: path, at: Date.parse(AT), options: [["trust", TRUST]] }), {
    inputs: [path],
  });
  return session;
}

function rest(session: LinesSession): Line[] {
  const all = [];
  for (let ended = false; !ended;) {
    const answer = ask<{ lines: Line[]; ended: boolean }>(session, { more: 7 });
    assert.ok(answer.lines.length <= 7);
    all.push(
      ...answer.lines.map(({ text, source, entry, time }) => ({ text, source, entry, time })),
    );
    ended = answer.ended;
  }
  return all;
}

function native(command: string, format: string, path: string): string {
  const args = [command, "--format", format, "--at", AT, "--trust", TRUST, path];
  return spawnSync(String(process.env.HATS), args, { cwd: TRAILS, encoding: "utf8" }).stdout;
}

function hex(text: string): string {
  return Buffer.from(text).toString("hex");
}

function shown(path: string): Line[] {
  const rows = native("show", "jsonl", path)
    .split("\n")
    .filter((row) => row !== "");
  return rows.map((row) => {
    const { text, base64, source, entry, time } = JSON.parse(row);
    const bytes = base64 === undefined ? hex(text) : Buffer.from(base64, "base64").toString("hex");
    return { text: bytes, source: hex(source), entry, time: Date.parse(time) };
  });
}

test("each trail gives the native result, and the lines that hats show prints", () => {
  const counts = new Set<number>();
  for (const path of readdirSync(`${TRAILS}/trails`).map((name) => `trails/${name}`)) {
    const session = opened(path);
    const result = JSON.parse(native("verify", "json", path));
    assert.deepEqual(ask(session, { verify: 0 }), result, path);
    if (result.status === "ERROR") {
      assert.deepEqual(session.request({ more: 1 }).values, [{ error: result.error }]);
      continue;
    }
    const lines = rest(session);
    assert.deepEqual(lines, shown(path), path);
    counts.add(lines.length);
    session.close();
  }
  assert.ok(counts.size > 2, "some trails lose lines");
});

test("a selection starts again, with the lines that it chooses", () => {
  const session = opened("trails/valid");
  ask(session, { verify: 0 });
  const all = rest(session);
  const ten = "2026-05-15T10:00:00Z";
  const choices: [object, (line: Line) => boolean][] = [
    [{ since: ten }, ({ time }) => time >= Date.parse(ten)],
    [{ until: ten }, ({ time }) => time < Date.parse(ten)],
    [{ source: "*.jsonl" }, ({ source }) => source.endsWith(hex(".jsonl"))],
    [{ text: "refund", any_case: true }, ({ text }) => text.includes(hex("REFUND"))],
    [{ first_entry: 20 }, ({ entry }) => entry >= 20],
  ];
  for (const [select, isChosen] of choices) {
    const chosen = all.filter(isChosen);
    assert.ok(chosen.length > 0 && chosen.length < all.length);
    ask(session, { select });
    assert.deepEqual(rest(session), chosen, JSON.stringify(select));
  }
  ask(session, { select: { text: "refund" } });
  assert.deepEqual(rest(session), []);
});

test("a wrong request is an error, and the session goes on", () => {
  const refuses = (session: LinesSession, request: object) => {
    const { exitCode, values, stopped } = session.request(request);
    assert.deepEqual(
      [exitCode, Object.keys(values[0] as object), stopped],
      [2, ["error"], undefined],
      JSON.stringify(request),
    );
  };
  refuses(new LinesSession(program, { files: new FileTree([]) }), { more: 1 });
  const session = opened("trails/valid");
  refuses(session, { more: 1 });
  assert.equal(ask<{ status: string }>(session, { verify: 1 }).status, "ERROR");
  ask(session, { verify: 0 });
  for (const request of [
    {},
    [],
    { more: -1 },
    { more: 1, verify: 0 },
    { open: "trails/valid" },
    { select: { sorce: "*" } },
    { select: { since: "noon" } },
  ]) {
    refuses(session, request);
  }
  ask(session, { select: {} });
  assert.deepEqual(rest(session), shown("trails/valid"));
});

test("a session whose file could not be read, or which is closed, gives nothing more", () => {
  let isGone = false;
  const fragile = files.map((file) => ({
    ...file,
    read: (offset: number, length: number) =>
      isGone ? assert.fail("the drive is gone") : file.read(offset, length),
  }));
  const session = opened("trails/valid", fragile);
  isGone = true;
  const failed = session.request({ verify: 0 });
  isGone = false;
  assert.deepEqual([failed.exitCode, failed.values], [2, []]);
  assert.match(String(failed.stopped), /the drive is gone/);
  assert.deepEqual(session.request({ verify: 0 }), failed);

  const closed = opened("trails/valid");
  closed.close();
  assert.equal(closed.request({ verify: 0 }).exitCode, 4);
});
