/** Writes hats.html: the page, its worker, the module and the example, in one file. */
import { buildSync } from "esbuild";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { BUILD, productVersion, shippedFiles, SOURCE } from "../build_inputs.js";

const MOST_BYTES = 4_000_000;
const GZIP_SYSTEM_BYTE = 9;

function textOf(...path: string[]): string {
  return readFileSync(join(...path), "utf8");
}

function bundled(entry: string, constants: Record<string, unknown> = {}): string {
  const define = Object.fromEntries(
    Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]),
  );
  const { outputFiles } = buildSync({
    entryPoints: [entry],
    bundle: true,
    target: "es2022",
    write: false,
    define,
  });
  return outputFiles.map(({ text }) => text).join("");
}

function packed(contents: Buffer | string): string {
  const bytes = gzipSync(contents, { level: 9 });
  bytes[GZIP_SYSTEM_BYTE] = 255; // "unknown", so that it does not matter where the page is built
  return bytes.toString("base64");
}

function example(): string {
  const folder = join(SOURCE, "examples/audit");
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => statSync(join(folder, path)).isFile())
    .sort();
  return JSON.stringify(
    paths.map((path) => [`example-${path}`, readFileSync(join(folder, path), "base64")]),
  );
}

function hashOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

const script = bundled("page/main.ts", {
  WORKER_SCRIPT: bundled("page/work/worker.ts"),
  SHIPPED_FILES: shippedFiles(),
});
const style = textOf(SOURCE, "tools/report/html/style.css") + textOf("page/page.css");
const parts: Record<string, string | undefined> = {
  policy: [
    "default-src 'none'",
    `script-src ${hashOf(script)} 'wasm-unsafe-eval'`,
    `style-src ${hashOf(style)}`,
    "worker-src blob:",
    "form-action 'none'",
    "base-uri 'none'",
  ].join("; "),
  script,
  style,
  version: productVersion(),
  notices: textOf(BUILD, "NOTICES.txt").replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
  module: packed(readFileSync(join(BUILD, "hats.wasm"))),
  example: packed(example()),
};

const page = textOf("page/page.html").replace(
  /\{\{(\w+)\}\}/g,
  (mark, name: string) => parts[name] ?? mark,
);
if (Buffer.byteLength(page) >= MOST_BYTES) {
  throw new Error(
    `the page has ${Buffer.byteLength(page)} bytes, and must have under ${MOST_BYTES}`,
  );
}
writeFileSync(join(BUILD, "hats.html.tmp"), page);
renameSync(join(BUILD, "hats.html.tmp"), join(BUILD, "hats.html"));
