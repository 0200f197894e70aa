/**
 * WASI preview 1, as far as the module imports it. If the module comes to import another call, it
 * fails to start, and the error names the call.
 */
import type { Descriptors } from "./descriptors.js";
import { fail } from "./file_system.js";
import type { Memory } from "./memory.js";
import { descriptorCalls, pathCalls } from "./wasi_files.js";
import { errorNumber, REAL_TIME_CLOCK } from "./wasi_numbers.js";

/** Thrown through the module when it calls exit(). */
export class Exit extends Error {
  constructor(readonly exitCode: number) {
    super(`exit(${String(exitCode)})`);
  }
}

/** The two calls that hand over a list of strings. */
function stringCalls(memory: Memory, texts: readonly string[]) {
  const strings = texts.map((text) => new TextEncoder().encode(`${text}\0`));
  return {
    sizes: (count: number, size: number) => {
      memory.put32(count, strings.length);
      memory.put32(
        size,
        strings.reduce((sum, { length }) => sum + length, 0),
      );
    },
    get: (pointers: number, buffer: number) => {
      let at = buffer;
      strings.forEach((string, index) => {
        memory.put32(pointers + 4 * index, at);
        at += memory.putBytes(at, string.length, string);
      });
    },
  };
}

function processCalls(memory: Memory, args: readonly string[], environment: readonly string[]) {
  const words = stringCalls(memory, args);
  const variables = stringCalls(memory, environment);
  return {
    args_sizes_get: words.sizes,
    args_get: words.get,
    environ_sizes_get: variables.sizes,
    environ_get: variables.get,
    clock_time_get(clock: number, _precision: bigint, result: number) {
      const milliseconds = clock === REAL_TIME_CLOCK ? Date.now() : Math.floor(performance.now());
      memory.put64(result, BigInt(milliseconds) * 1_000_000n);
    },
    random_get(buffer: number, length: number) {
      crypto.getRandomValues(memory.bytes(buffer, length));
    },
    /** hats polls only after EAGAIN, which no file here gives. */
    poll_oneoff: () => fail("ENOTSUP"),
    proc_exit(exitCode: number) {
      throw new Exit(exitCode);
    },
  };
}

/** Makes a call return errno. Its numbers arrive signed, but a pointer may lie above 2 GiB. */
function imported(call: (...values: never[]) => void): (...values: (number | bigint)[]) => number {
  return (...values) => {
    try {
      call(
        ...(values.map((value) => (typeof value === "number" ? value >>> 0 : value)) as never[]),
      );
      return 0;
    } catch (error) {
      const number = errorNumber(error);
      if (number === undefined) {
        throw error;
      }
      return number;
    }
  };
}

export function wasiImports(
  memory: Memory,
  descriptors: Descriptors,
  args: readonly string[],
  environment: readonly string[],
): WebAssembly.Imports {
  const calls = {
    ...processCalls(memory, args, environment),
    ...descriptorCalls(memory, descriptors),
    ...pathCalls(memory, descriptors),
  };
  return {
    wasi_snapshot_preview1: Object.fromEntries(
      Object.entries(calls).map(([name, call]) => [name, imported(call)]),
    ),
  };
}
