/** What the command and the worker share: a run among the machine's own files. */
import { webcrypto } from "node:crypto";

import type { Surroundings } from "../runtime/index.js";
import { Disk } from "./disk.js";
import { IS_WINDOWS, scratchOnDisk } from "./disk_file.js";
import { moduleArguments, modulePath } from "./windows_paths.js";

// Node 18 has no global of this name.
(globalThis as { crypto?: unknown }).crypto ??= webcrypto;

/** Those that hats reads, but for TMPDIR, which scratchOnDisk obeys. */
const VARIABLES = ["HATS_CPU", "NO_COLOR", "TERM"];

export function argumentsOnDisk(args: readonly string[], directory: string): readonly string[] {
  return IS_WINDOWS ? moduleArguments(args, directory) : args;
}

/** `directory` is absolute. */
export function surroundingsOnDisk(directory: string): Surroundings {
  const variables = Object.entries(process.env).filter(([name]) => VARIABLES.includes(name));
  return {
    files: new Disk(),
    directory: IS_WINDOWS ? modulePath(directory, directory) : directory,
    environment: Object.fromEntries(variables) as Record<string, string>,
    newScratch: scratchOnDisk,
  };
}
