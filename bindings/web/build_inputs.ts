/** What the builds of the page and of the npm package start from. npm runs them in this folder. */
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

import type { ShippedFiles } from "./runtime/index.js";

export const SOURCE = resolve("../..");

/** Holds hats.wasm, share/ and NOTICES.txt, and takes the outputs. */
export const BUILD = resolve(SOURCE, process.env.HATS_WEB_BUILD ?? "build-web");

export function productVersion(): string {
  const project = readFileSync(join(SOURCE, "CMakeLists.txt"), "utf8");
  const version = /^project\(hats VERSION (\S+)/m.exec(project)?.[1];
  if (version === undefined) {
    throw new Error("CMakeLists.txt states no version");
  }
  return version;
}

function filesBeneath(directory: string): string[] {
  return readdirSync(join(BUILD, directory), { withFileTypes: true }).flatMap((entry) => {
    const path = `${directory}/${entry.name}`;
    return entry.isDirectory() ? filesBeneath(path) : [path];
  });
}

export function shippedFiles(): ShippedFiles {
  const paths = filesBeneath("share/hats/conf").sort();
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(BUILD, path), "utf8")]));
}
