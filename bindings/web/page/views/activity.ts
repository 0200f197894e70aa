/** A progress bar with a button that cancels, for work that may take long. */
import type { Answer, Question } from "../work/messages.js";
import type { Verifier } from "../work/verifier.js";
import { element, fill } from "./dom.js";

function megabytes(bytes: number): string {
  return Math.round(bytes / 1e6).toLocaleString("en");
}

export class Activity {
  readonly cancelButton = element("button", "", "Cancel");
  private readonly bar = element("progress", "");
  private readonly words = element("span", "note");
  private running = 0;

  constructor(
    private readonly box: HTMLElement,
    private readonly verifier: Verifier,
  ) {
    this.bar.ariaLabel = "Progress";
    this.cancelButton.addEventListener("click", () => {
      this.cancel();
    });
    fill(box, this.bar, this.words, this.cancelButton);
  }

  get isRunning(): boolean {
    return this.running > 0;
  }

  async run<Name extends "check" | "lines">(
    doing: string,
    name: Name,
    question: Question<Name>,
  ): Promise<Answer<Name>> {
    this.running++;
    this.box.hidden = false;
    this.bar.removeAttribute("value");
    fill(this.words, `${doing}…`);
    try {
      return await this.verifier.ask(name, question, ({ bytesRead, bytesInAll }) => {
        if (bytesRead < bytesInAll) {
          this.bar.value = bytesRead / bytesInAll;
          fill(this.words, `${doing}: ${megabytes(bytesRead)} of ${megabytes(bytesInAll)} MB`);
        }
      });
    } finally {
      this.box.hidden = --this.running === 0;
    }
  }

  cancel(): void {
    if (this.isRunning) {
      this.verifier.cancel();
    }
  }
}
