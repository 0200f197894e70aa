/** What the page and its worker say to each other. */
import type { LinesAnswer, ShippedFiles } from "../../runtime/index.js";
import type { NamedFile } from "../inputs/item.js";

/** The first message to a worker. */
export interface Start {
  /** hats.wasm, gzipped. */
  module: Blob;
  shipped: ShippedFiles;
}

/** The name is without its dashes. */
export type Flag = [name: string, value: string];

export interface Job {
  command: "audit" | "verify";
  flags: Flag[];
  paths: string[];
  files: NamedFile[];
  /** For each file beneath an audit's `--checkpoints`, the trail that it is about. */
  origins: Map<string, string | undefined>;
}

/** The command line, after `hats`. */
export function wordsOf({ command, flags, paths }: Job): string[] {
  return [command, ...flags.flatMap(([name, value]) => [`--${name}`, value]), ...paths];
}

/** The two reports, as the command prints them. */
export interface Outcome {
  json: string;
  html: string;
}

export interface Calls {
  check(job: Job): Outcome;
  command(run: { args: string[]; files: NamedFile[] }): {
    exitCode: number;
    stdout: string;
    stderr: string;
  };
  /** `files` starts a new session. */
  lines(call: { request: object; files?: NamedFile[] }): LinesAnswer;
}

export type Question<Name extends keyof Calls> = Parameters<Calls[Name]>[0];
export type Answer<Name extends keyof Calls> = ReturnType<Calls[Name]>;

export interface Progress {
  bytesRead: number;
  bytesInAll: number;
}

/** Each question gets any amount of progress, and then an answer or an error, in order. */
export type Reply = { progress: Progress } | { answer: unknown } | { error: string };
