/** Runs commands, and requests for lines. Every call blocks, so make it in a worker. */
import {
  Instance,
  type Ending,
  type Outputs,
  type Program,
  type Surroundings,
} from "./instance.js";
import { outputTo } from "./memory_files.js";

export interface Captured extends Ending {
  /** Empty if the module was stopped. */
  stdout: Uint8Array<ArrayBuffer>;
  /** Its last line gives the cause, if the module was stopped. */
  stderr: string;
}

function drain(parts: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts.splice(0)) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

class Capture implements Outputs {
  private readonly printed: Uint8Array[] = [];
  private readonly said: Uint8Array[] = [];
  readonly stdout = outputTo((bytes) => this.printed.push(bytes));
  readonly stderr = outputTo((bytes) => this.said.push(bytes));

  /** What has been written since the last time. */
  take(ending: Ending): Captured {
    const stderr = new TextDecoder().decode(drain(this.said));
    if (ending.stopped !== undefined) {
      this.printed.length = 0;
      return { ...ending, stdout: new Uint8Array(), stderr: `${stderr}hats: ${ending.stopped}\n` };
    }
    return { ...ending, stdout: drain(this.printed), stderr };
  }
}

/** Runs `hats ARGS` in a new instance. Output is passed on as it is written: see `outputTo`. */
export function runCommand(
  program: Program,
  args: readonly string[],
  surroundings: Surroundings & Outputs,
): Ending {
  const instance = new Instance(program, surroundings, ["hats", ...args]);
  try {
    return instance.command();
  } finally {
    instance.close();
  }
}

/** Runs `hats ARGS` in a new instance, and returns all of its output. */
export function captureCommand(
  program: Program,
  args: readonly string[],
  surroundings: Surroundings,
): Captured {
  const capture = new Capture();
  return capture.take(
    runCommand(program, args, { ...surroundings, stdout: capture.stdout, stderr: capture.stderr }),
  );
}

export function parseJsonLines(bytes: Uint8Array): unknown[] {
  const lines = new TextDecoder().decode(bytes).split("\n");
  return lines.filter((line) => line !== "").map((line): unknown => JSON.parse(line));
}

export interface LinesAnswer extends Ending {
  /** The JSON values that the module printed, in order. */
  values: unknown[];
  stderr: string;
}

/** Keeps one verified input open. The requests are stated in ../module/lines.c. */
export class LinesSession {
  private readonly capture = new Capture();
  private readonly instance: Instance;

  constructor(program: Program, surroundings: Surroundings) {
    const { stdout, stderr } = this.capture;
    this.instance = new Instance(program, { ...surroundings, stdout, stderr }, ["hats"]);
  }

  /** Once an answer has `stopped`, so has every later one. */
  request(request: object): LinesAnswer {
    const { stdout, ...rest } = this.capture.take(this.instance.lines(JSON.stringify(request)));
    return { ...rest, values: parseJsonLines(stdout) };
  }

  close(): void {
    this.instance.close();
  }
}
