/** Gets lines from the module, by the requests that ../../module/lines.c states. */
import type { Answer, Flag, Job, Question } from "../work/messages.js";
import type { Log } from "./logs.js";

/** Few, because each can have 64 KiB. */
const LINES_AT_ONCE = 25;

export interface Query {
  since?: string;
  until?: string;
  source?: string;
  text?: string;
  any_case?: boolean;
  first_entry?: number;
  first_segment?: number;
  also_unverified?: boolean;
}

/** `text` and `source` are bytes in hex. Only a trail's line has the last three members. */
export interface Line {
  text: string;
  source: string;
  entry: number;
  size: number;
  unfinished: boolean;
  fragment: boolean;
  unverified: boolean;
  machine?: string;
  segment?: number;
  time?: number;
}

/** What has been learnt of each log that a search has reached. */
export type Standings = Map<Log, { status: string; leftOut: number }>;

type Ask = (doing: string, question: Question<"lines">) => Promise<Answer<"lines">>;

export class LineReader {
  private opened?: { log: Log; status: string };

  constructor(
    private readonly job: Job,
    private readonly ask: Ask,
  ) {}

  /** One search at a time: a new one ends the last. */
  async *search(logs: Log[], query: Query, standings: Standings): AsyncGenerator<Line, undefined> {
    for (const log of logs) {
      const status = await this.open(log);
      const doing = `Reading ${log.name}`;
      await this.request(doing, { select: query });
      for (let hasEnded = false; !hasEnded;) {
        const more = await this.request<{ lines: Line[]; ended: boolean; left_out: number }>(
          doing,
          { more: LINES_AT_ONCE },
        );
        standings.set(log, { status, leftOut: more.left_out });
        hasEnded = more.ended;
        yield* more.lines;
      }
    }
  }

  private async request<Value>(
    doing: string,
    request: object,
    files?: Job["files"],
  ): Promise<Value> {
    // Until the answer is in, the worker may be ended at any moment, and the session with it.
    const { opened } = this;
    this.opened = undefined;
    const { exitCode, values, stderr } = await this.ask(doing, { request, files });
    if (exitCode !== 0) {
      throw new Error((values[0] as { error: string } | undefined)?.error ?? stderr);
    }
    this.opened = opened;
    return values[0] as Value;
  }

  /** Returns the log's status, which is VERIFIED only if both the report and this run say so. */
  private async open(log: Log): Promise<string> {
    if (this.opened?.log !== log) {
      this.opened = undefined;
      const doing = `Verifying ${log.name} again, to read it`;
      const at = Date.parse(new Map(this.job.flags).get("at") ?? "");
      await this.request(
        doing,
        { open: log.path, at, options: this.optionsFor(log) },
        this.job.files,
      );
      const { status } = await this.request<{ status: string }>(doing, { verify: 0 });
      this.opened = { log, status: log.status === "VERIFIED" ? status : log.status };
    }
    return this.opened.status;
  }

  /** Those of the check, but not its rules: a line that breaks one is genuine all the same. */
  private optionsFor({ origin, payloads }: Log): Flag[] {
    const { flags, origins } = this.job;
    const options = flags.filter(
      ([name]) => !["at", "rules", "payloads", "checkpoints"].includes(name),
    );
    if (payloads !== undefined) {
      options.push(["payloads", payloads]);
    }
    for (const [path, itsOrigin] of origins) {
      if (itsOrigin === origin) {
        options.push(["checkpoint", path]);
      }
    }
    return options;
  }
}
