#!/usr/bin/env node
/** The hats-verify command. It writes straight to the descriptors, so no output is left pending. */
import { messageOf } from "../runtime/file_system.js";
import { EXIT, runCommand, type Ending } from "../runtime/index.js";
import { standardStream } from "./disk_file.js";
import { argumentsOnDisk, surroundingsOnDisk } from "./on_disk.js";
import { loadProgram } from "./program.js";

const COMMANDS = ["verify", "audit", "show", "report", "explain", "--version"];

async function run(words: string[]): Promise<Ending> {
  const args = COMMANDS.includes(words[0] ?? "") ? words : ["verify", ...words];
  const directory = process.cwd();
  return runCommand(await loadProgram(), argumentsOnDisk(args, directory), {
    ...surroundingsOnDisk(directory),
    stdin: standardStream(0),
    stdout: standardStream(1),
    stderr: standardStream(2),
  });
}

// Left to Node, an error would give exit code 1, which says that the evidence is bad.
void run(process.argv.slice(2))
  .catch((error: unknown) => ({
    exitCode: EXIT.fault,
    stopped: `cannot start: ${messageOf(error)}`,
  }))
  .then(({ exitCode, stopped }) => {
    process.exitCode = exitCode;
    if (stopped !== undefined) {
      console.error(`hats: ${stopped}`);
    }
  });
