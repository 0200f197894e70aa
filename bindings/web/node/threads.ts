/** Runs each command in a thread of its own, with no more at once than there are cores. */
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";

import type { Captured, Program } from "../runtime/index.js";
import { loadProgram } from "./program.js";
import type { Job } from "./worker.js";

let program: Promise<Program> | undefined;
let freeCores = availableParallelism();
const waiting = new Set<() => void>();

async function takeCore(signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  if (freeCores > 0) {
    freeCores--;
    return;
  }
  await new Promise<void>((resolve, reject) => {
    const giveUp = () => {
      waiting.delete(start);
      reject(signal?.reason as Error);
    };
    const start = () => {
      waiting.delete(start);
      signal?.removeEventListener("abort", giveUp);
      resolve();
    };
    signal?.addEventListener("abort", giveUp, { once: true });
    waiting.add(start);
  });
}

function releaseCore(): void {
  const [next] = waiting;
  if (next === undefined) {
    freeCores++;
  } else {
    next();
  }
}

export async function runInThread(
  args: readonly string[],
  directory: string,
  signal?: AbortSignal,
): Promise<Captured> {
  const job: Job = { program: await (program ??= loadProgram()), args, directory };
  await takeCore(signal);
  let worker: Worker | undefined;
  try {
    // The caller's own flags, such as --input-type or a loader, are not meant for this thread.
    worker = new Worker(join(__dirname, "worker.js"), { workerData: job, execArgv: [] });
    const [captured] = (await once(worker, "message", { signal })) as [Captured];
    return captured;
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    void worker?.terminate();
    releaseCore();
  }
}
