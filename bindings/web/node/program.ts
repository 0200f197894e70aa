/** Loads the module from the installed package, where it lies beside each bundle of this code. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";

import type { Program, ShippedFiles } from "../runtime/index.js";

export async function loadProgram(): Promise<Program> {
  const module = await WebAssembly.compile(
    new Uint8Array(await readFile(join(__dirname, "hats.wasm"))),
  );
  const shipped = JSON.parse(
    await readFile(join(__dirname, "shipped.json"), "utf8"),
  ) as ShippedFiles;
  return { module, shipped };
}
