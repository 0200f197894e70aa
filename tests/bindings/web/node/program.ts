/** The built module, and a directory of the disk as the page would hold it. */
import { readdirSync, readFileSync, statSync } from "node:fs";

import { BUILD, shippedFiles } from "../../../../bindings/web/build_inputs.js";
import "../../../../bindings/web/node/on_disk.js"; // for the global `crypto` of Node 18
import type { Program, SlicedFile } from "../../../../bindings/web/runtime/index.js";

export const program: Program = {
  module: new WebAssembly.Module(readFileSync(`${BUILD}/hats.wasm`)),
  shipped: shippedFiles(),
};

export function contentsOf(directory: string): { files: SlicedFile[]; directories: string[] } {
  const files: SlicedFile[] = [];
  const directories = [directory];
  for (const parent of directories) {
    for (const path of readdirSync(parent).map((name) => `${parent}/${name}`)) {
      const status = statSync(path);
      if (status.isDirectory()) {
        directories.push(path);
      } else {
        const read = (offset: number, length: number) =>
          readFileSync(path).subarray(offset, offset + length);
        files.push({ path, size: status.size, read });
      }
    }
  }
  return { files, directories };
}
