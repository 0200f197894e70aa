/** Cuts a stream of lines into pages, and keeps only the last few. */
import type { Line } from "./line_reader.js";

const MOST_LINES = 100;
const MOST_HEX_DIGITS = 256 * 1024;
const PAGES_KEPT = 50;

export interface Page {
  /** How many lines of the stream come before it. */
  start: number;
  lines: Line[];
}

export class Pages {
  private readonly kept: Page[] = [];
  private at = -1;
  private count = 0;
  /** The first line of the next page is read ahead, to know whether there is one. */
  private ahead?: IteratorResult<Line, undefined>;

  constructor(private readonly stream: AsyncIterator<Line, undefined>) {}

  get current(): Page {
    return this.kept[this.at] ?? { start: 0, lines: [] };
  }

  get hasEarlier(): boolean {
    return this.at > 0;
  }

  get hasLater(): boolean {
    return this.at + 1 < this.kept.length || !this.ahead?.done;
  }

  goEarlier(): void {
    this.at--;
  }

  async goLater(): Promise<void> {
    if (this.at + 1 === this.kept.length) {
      this.kept.push(await this.read());
      this.at -= this.kept.splice(0, this.kept.length - PAGES_KEPT).length;
    }
    this.at++;
  }

  private async read(): Promise<Page> {
    const page: Page = { start: this.count, lines: [] };
    let next = this.ahead ?? (await this.stream.next());
    for (
      let digits = 0;
      !next.done && page.lines.length < MOST_LINES && digits < MOST_HEX_DIGITS;
    ) {
      page.lines.push(next.value);
      digits += next.value.text.length + next.value.source.length;
      next = await this.stream.next();
    }
    this.ahead = next;
    this.count += page.lines.length;
    return page;
  }
}
