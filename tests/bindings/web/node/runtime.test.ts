import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { SOURCE } from "../../../../bindings/web/build_inputs.js";
import { BLOCK_SIZE, Blocks, BLOCKS_KEPT } from "../../../../bindings/web/runtime/blocks.js";
import { Descriptors } from "../../../../bindings/web/runtime/descriptors.js";
import { pathOfText } from "../../../../bindings/web/runtime/file_system.js";
import {
  captureCommand,
  fileOfBytes,
  FileTree,
  inputOf,
  outputTo,
  runCommand,
} from "../../../../bindings/web/runtime/index.js";
import type {
  FileTreeOptions,
  SlicedFile,
  Surroundings,
} from "../../../../bindings/web/runtime/index.js";
import { Memory } from "../../../../bindings/web/runtime/memory.js";
import { scratchInMemory } from "../../../../bindings/web/runtime/memory_files.js";
import { wasiImports } from "../../../../bindings/web/runtime/wasi.js";
import { contentsOf, program } from "./program.js";

const EXAMPLES = `${SOURCE}/examples`;
const { files: examples } = contentsOf(EXAMPLES);
const TRAIL = ["verify", "--key", "web1.pub.json", "web1-trail"];
const AUDIT =
  "audit --trust audit/trust.yaml --since 2026-05-11 --until 2026-05-14 audit/trails".split(" ");

function among(files: SlicedFile[], options?: FileTreeOptions): Surroundings {
  return { files: new FileTree(files, options), directory: EXAMPLES };
}

function changing(name: string, change: (file: SlicedFile) => Partial<SlicedFile>): SlicedFile[] {
  return examples.map((file) => (file.path.endsWith(name) ? { ...file, ...change(file) } : file));
}

/** Each byte depends on all of its offset. */
function patterned(size: number, reads: number[] = []): SlicedFile {
  const read = (offset: number, length: number) => {
    reads.push(offset);
    const bytes = new Uint8Array(length);
    for (let index = 0; index < length; index++) {
      bytes[index] = (offset + index) % 251;
    }
    return bytes;
  };
  return { path: "patterned", size, read };
}

/** The calls that the module would make, on a memory of that many pages. */
function wasiOn(files: FileTree, pages: number) {
  const memory = new WebAssembly.Memory({ initial: pages });
  const streams = [0, 1, 2].map(() => inputOf(new Uint8Array()));
  const imports = wasiImports(
    new Memory(() => memory),
    new Descriptors(streams, { "/": files }),
    [],
    [],
  );
  const calls = imports.wasi_snapshot_preview1 as Record<
    string,
    (...values: (number | bigint)[]) => number
  >;
  return { calls, view: new DataView(memory.buffer), bytes: new Uint8Array(memory.buffer) };
}

test("a read that fails or comes short is an error that names the file", () => {
  const faults: [string, (file: SlicedFile) => SlicedFile["read"]][] = [
    ["the drive is gone", () => () => assert.fail("the drive is gone")],
    ["shorter", (file) => (offset, length) => file.read(offset, length - 1)],
  ];
  for (const [args, name] of [
    [TRAIL, "web1-trail/0000000004.hats.zst"],
    [AUDIT, "web1/0000000001.checkpoint"],
  ] as const) {
    assert.equal(captureCommand(program, args, among(examples)).exitCode, 0);
    for (const [cause, spoil] of faults) {
      const done = captureCommand(
        program,
        args,
        among(changing(name, (file) => ({ read: spoil(file) }))),
      );
      assert.deepEqual([done.exitCode, done.stdout.length], [2, 0]);
      assert.ok(done.stderr.includes(name) && done.stderr.includes(cause), done.stderr);
    }
  }
});

test("a trap is a fault", () => {
  const done = captureCommand(program, TRAIL, { ...among(examples), directory: "/absent" });
  assert.deepEqual([done.exitCode, done.stdout.length], [4, 0]);
  assert.match(done.stderr, /cannot enter the working directory[^]*stopped before it had a result/);
});

test("a lack of memory for a scratch file is a fault, and what was printed is dropped", () => {
  const bundle = examples.find(({ path }) => path === `${EXAMPLES}/bundle.json`);
  assert.ok(bundle);
  const files = among([
    ...examples,
    fileOfBytes(`${EXAMPLES}/z.json.gz`, gzipSync(bundle.read(0, bundle.size))),
  ]);
  const args = ["verify", "--format=jsonl", "--key=acme.pub.json", "bundle.json", "z.json.gz"];
  assert.equal(captureCommand(program, args, files).exitCode, 0);
  const newScratch = () => ({ ...scratchInMemory(), write: () => new Uint8Array(2 ** 52).length });
  const done = captureCommand(program, args, { ...files, newScratch });
  assert.deepEqual([done.exitCode, done.stdout.length], [4, 0]);
  assert.match(
    done.stderr,
    /stopped before it had a result: (Array buffer allocation failed|Invalid typed array length)/,
  );
});

test("an argument is never cut at a NUL", () => {
  assert.equal(
    captureCommand(program, [...TRAIL.slice(0, -1), "web1-trail\0-other"], among(examples))
      .exitCode,
    2,
  );
});

test("a tree cannot be written", () => {
  const done = captureCommand(program, [...TRAIL, "-o", "result.json"], among(examples));
  assert.equal(done.exitCode, 2);
  assert.match(done.stderr, /Read-only file system/);
});

test("output is passed on during the run", () => {
  const events: string[] = [];
  const stdout = outputTo(() => events.push("write"));
  const files = among(examples, { onProgress: () => events.push("read") });
  const args = [
    "verify",
    "--format=jsonl",
    "--key=acme.pub.json",
    "audit/trails",
    "bundle.json",
    "tampered.json",
  ];
  runCommand(program, args, { ...files, stdout, stderr: stdout });
  assert.ok(events.slice(events.indexOf("write")).includes("read"));
});

test("progress rises to the size of the files, however often they are read", () => {
  const used = examples.filter(({ path }) => path.includes("/audit/") || path.includes("/web1"));
  const size = used.reduce((sum, file) => sum + file.size, 0);
  const seen: number[] = [];
  const onProgress = (bytesRead: number, bytesInAll: number) => {
    assert.equal(bytesInAll, size);
    seen.push(bytesRead);
  };
  const files = among(used, { onProgress });
  for (let round = 0; round < 2; round++) {
    captureCommand(
      program,
      ["verify", "--trust=audit/trust.yaml", "--key=web1.pub.json", "audit/trails", "web1-trail"],
      files,
    );
  }
  assert.deepEqual(
    seen,
    [...seen].sort((a, b) => a - b),
  );
  assert.equal(seen.at(-1), size);
});

test("two files with one path, and names that are not names, are refused", () => {
  for (const paths of [
    ["a", "/a"],
    ["a", "a/b"],
    ["a/b", "a"],
    ["\ud800", "\ud801"],
    [""],
    ["a/../b"],
    ["a\0"],
  ]) {
    assert.throws(
      () => new FileTree(paths.map((path) => fileOfBytes(path, new Uint8Array()))),
      /given twice|cannot be the name/,
    );
  }
});

test("two names have one inode only if they are one file", () => {
  const tree = new FileTree(["d/a", "d/b"].map((path) => fileOfBytes(path, new Uint8Array())));
  const inodes = ["/d/a", "//d/./../d/a", "/d/b", "/d", "/"].map(
    (path) => tree.status(pathOfText(path)).inode,
  );
  assert.equal(inodes[0], inodes[1]);
  assert.equal(new Set(inodes).size, 4);
});

test("the module sees every name in a folder of 100,000 files", () => {
  const names = Array.from(
    { length: 100_000 },
    (_, index) => `${EXAMPLES}/web1-trail/é${"x".repeat(index % 40)}${index}`,
  );
  const files = among([...examples, ...names.map((name) => fileOfBytes(name, new Uint8Array()))]);
  const done = captureCommand(program, [...TRAIL, "--format=json"], files);
  assert.equal(done.exitCode, 0);
  assert.equal(JSON.parse(new TextDecoder().decode(done.stdout)).trail.other_files, names.length);
});

test("small reads share a block, and few blocks are kept", () => {
  const reads: number[] = [];
  const file = patterned(BLOCK_SIZE * (BLOCKS_KEPT + 1) - 7, reads);
  const whole = patterned(file.size).read(0, file.size);
  const blocks = new Blocks(() => undefined);
  const part = new Uint8Array(65_521);
  for (let at = 0; at < file.size; at += part.length) {
    assert.deepEqual(
      part.subarray(0, blocks.read(file, part, at)),
      whole.subarray(at, at + part.length),
    );
  }
  assert.equal(blocks.read(file, part, file.size + 1), 0);
  blocks.read(file, part, BLOCK_SIZE);
  assert.equal(reads.length, BLOCKS_KEPT + 1);
  blocks.read(file, part, 0);
  assert.equal(reads.length, BLOCKS_KEPT + 2);
});

test("offsets past 4 GiB and pointers past 2 GiB arrive whole, and a closed number is used again", () => {
  const size = 2 ** 40 + 3;
  const { calls, view, bytes } = wasiOn(new FileTree([patterned(size)]), 2 ** 15 + 1);
  const high = 2 ** 31;
  const open = () => {
    assert.equal(calls.path_open(3, 1, 100, "patterned".length, 0, 2n, 0n, 0, 0), 0);
    return view.getUint32(0, true);
  };
  bytes.set(new TextEncoder().encode("patterned"), 100);
  const fd = open();
  view.setUint32(8, high + 8, true);
  view.setUint32(12, 10, true);
  assert.equal(calls.fd_pread(fd, 8, 1, BigInt(size - 2), high | 0), 0);
  assert.equal(view.getUint32(high, true), 2);
  assert.deepEqual([...bytes.subarray(high + 8, high + 10)], [(size - 2) % 251, (size - 1) % 251]);
  assert.equal(calls.fd_seek(fd, -1n, 2, 0), 0);
  assert.equal(view.getBigUint64(0, true), BigInt(size - 1));
  assert.equal(calls.fd_filestat_get(fd, 200), 0);
  assert.equal(view.getBigUint64(232, true), BigInt(size));
  assert.equal(calls.fd_close(fd), 0);
  assert.notEqual(calls.fd_tell(fd, 0), 0);
  assert.equal(open(), fd);
});
