import assert from "node:assert/strict";
import { win32 } from "node:path";
import { test } from "node:test";

import {
  moduleArguments,
  modulePath,
  windowsPath,
} from "../../../../bindings/web/node/windows_paths.js";

const raw = String.raw;
const WORK = raw`D:\a\work`;
const SHARED = raw`\\server\share\work`;

/** What the module asks for, when it is given `word` in `directory`. */
function reached(word: string, directory: string): string | undefined {
  const path = modulePath(word, directory);
  return windowsPath(path.startsWith("/") ? path : `${modulePath(directory, directory)}/${path}`);
}

test("each form of path reaches the file that Windows means", () => {
  const words = [
    "a.json",
    raw`logs\a é.json`,
    "logs/a",
    raw`.\a`,
    raw`..\..\..\a`,
    "logs\\",
    raw`C:\logs\a`,
    "c:/logs/a",
    "C:\\",
    raw`\logs`,
    "/logs",
    raw`\\other\c$\a`,
    "//other/share/a",
    raw`\\other\share`,
  ];
  for (const directory of [WORK, SHARED, "C:\\"]) {
    for (const word of words) {
      assert.equal(
        win32.resolve(reached(word, directory) ?? "refused"),
        win32.resolve(directory, word),
        `${word} in ${directory}`,
      );
    }
  }
  assert.equal(reached("D:logs", WORK), raw`D:\a\work\logs`);
  assert.equal(reached(raw`\\?\C:\long`, WORK), raw`C:\long`);
  assert.equal(reached(raw`\\?\UNC\server\share\long`, WORK), raw`\\server\share\long`);
});

test("the module is given slashes, and a root that is one name", () => {
  assert.equal(modulePath(raw`logs\a`, WORK), "logs/a");
  assert.equal(modulePath(raw`C:\logs\a`, WORK), "/C:/logs/a");
  assert.equal(modulePath(SHARED, WORK), raw`/\\server\share/work`);
});

test("a name cannot lead to another directory, drive or stream", () => {
  for (const path of [
    raw`/C:/blobs/..\..\secret`,
    "/C:/blobs/D:/secret",
    "/C:/a.json:stream",
    "/",
    "/etc/passwd",
    raw`/\\server`,
  ]) {
    assert.equal(windowsPath(path), undefined, path);
  }
});

test("paths among the arguments are mapped, and nothing else is", () => {
  const same = [
    "audit",
    "--source",
    raw`/var/log\*`,
    "--source=/var/*",
    "--at",
    "2026-05-15T14:30:00Z",
    "--shard=1/2",
    "--continues",
    "3:ab",
    "-j2",
    "-",
  ];
  assert.deepEqual(moduleArguments(same, WORK), same);
  assert.deepEqual(
    moduleArguments([raw`--key=C:\k=1`, "-o", raw`out\r.html`, "--", "--source", raw`a\b`], WORK),
    ["--key=/C:/k=1", "-o", "out/r.html", "--", "--source", "a/b"],
  );
});
