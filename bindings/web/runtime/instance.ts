/** One instance of the module. However a call into it ends, the result is an exit code. */
import { Descriptors } from "./descriptors.js";
import { messageOf, UnreadableFile, type FileSystem, type OpenFile } from "./file_system.js";
import { Memory } from "./memory.js";
import { inputOf, scratchInMemory } from "./memory_files.js";
import { OWN_ROOT, OwnFiles, SCRATCH_DIRECTORY, type ShippedFiles } from "./own_files.js";
import { Exit, wasiImports } from "./wasi.js";

export const EXIT = { verified: 0, failed: 1, error: 2, partial: 3, fault: 4 } as const;

/** The compiled hats.wasm, and the files that go with it. It serves any number of runs. */
export interface Program {
  module: WebAssembly.Module;
  shipped: ShippedFiles;
}

/** What a run sees around it. */
export interface Surroundings {
  files: FileSystem;
  /** The working directory. The default is `/`. */
  directory?: string;
  environment?: Readonly<Record<string, string>>;
  /** The default is an empty pipe. */
  stdin?: OpenFile;
  /** Makes a file without a name, for what is unpacked or piped in. The default is in memory. */
  newScratch?: () => OpenFile;
}

export interface Outputs {
  stdout: OpenFile;
  stderr: OpenFile;
}

export interface Ending {
  exitCode: number;
  /**
   * Set if the module was stopped: by a trap, a lack of memory or a file that could not be read.
   * It names the cause. The exit code is then 2 or 4, and what was printed counts for nothing.
   */
  stopped?: string;
}

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): number;
  free(pointer: number): void;
  hats_web_command(): number;
  hats_web_lines(request: number): number;
}

function endingOf(error: unknown): Ending {
  if (error instanceof Exit) {
    return { exitCode: error.exitCode };
  }
  if (error instanceof UnreadableFile) {
    return { exitCode: EXIT.error, stopped: error.message };
  }
  return {
    exitCode: EXIT.fault,
    stopped: `the verifier stopped before it had a result: ${messageOf(error)}`,
  };
}

export class Instance {
  private readonly memory = new Memory(() => this.started().memory);
  private descriptors?: Descriptors;
  private exports?: Exports;
  /** Set once a call did not return, or the instance is closed. Its memory is not used again. */
  private final?: Ending;

  constructor(
    private readonly program: Program,
    private readonly surroundings: Surroundings & Outputs,
    private readonly args: readonly string[],
  ) {}

  private started(): Exports {
    if (this.exports === undefined) {
      const { files, directory = "/", environment, stdout, stderr } = this.surroundings;
      const { stdin = inputOf(new Uint8Array()), newScratch = scratchInMemory } = this.surroundings;
      const variables = Object.entries({
        ...environment,
        PWD: directory,
        TMPDIR: SCRATCH_DIRECTORY,
      });
      const mounts = { "/": files, [OWN_ROOT]: new OwnFiles(this.program.shipped, newScratch) };
      this.descriptors = new Descriptors([stdin, stdout, stderr], mounts);
      const imports = wasiImports(
        this.memory,
        this.descriptors,
        this.args,
        variables.map((pair) => pair.join("=")),
      );
      this.exports = new WebAssembly.Instance(this.program.module, imports)
        .exports as unknown as Exports;
      this.exports._initialize();
    }
    return this.exports;
  }

  private call(enter: (exports: Exports) => number): Ending {
    try {
      return this.final ?? { exitCode: enter(this.started()) };
    } catch (error) {
      this.final = endingOf(error);
      return this.final;
    }
  }

  command(): Ending {
    if (this.args.some((word) => word.includes("\0"))) {
      return { exitCode: EXIT.error, stopped: "an argument holds a NUL character" };
    }
    return this.call((exports) => exports.hats_web_command());
  }

  lines(request: string): Ending {
    const bytes = new TextEncoder().encode(`${request}\0`);
    return this.call((exports) => {
      const pointer = exports.malloc(bytes.length) >>> 0;
      if (pointer === 0) {
        throw new Error("out of memory");
      }
      this.memory.putBytes(pointer, bytes.length, bytes);
      const exitCode = exports.hats_web_lines(pointer);
      exports.free(pointer);
      return exitCode;
    });
  }

  close(): void {
    this.final ??= { exitCode: EXIT.fault, stopped: "the input has been closed" };
    this.descriptors?.closeAll();
  }
}
