/** The thread in which verify() and audit() run their one command. */
import { parentPort, workerData } from "node:worker_threads";

import { captureCommand, type Program } from "../runtime/index.js";
import { argumentsOnDisk, surroundingsOnDisk } from "./on_disk.js";

export interface Job {
  program: Program;
  args: readonly string[];
  directory: string;
}

const { program, args, directory } = workerData as Job;
const captured = captureCommand(
  program,
  argumentsOnDisk(args, directory),
  surroundingsOnDisk(directory),
);
parentPort?.postMessage(captured, [captured.stdout.buffer]);
