/** The page's side of the worker. */
import type { Answer, Calls, Progress, Question, Reply, Start } from "./messages.js";

export class Cancelled extends Error {}

interface Waiter {
  resolve(answer: never): void;
  reject(error: Error): void;
  onProgress?: (progress: Progress) => void;
}

export class Verifier {
  private worker?: Worker;
  private readonly waiters: Waiter[] = [];

  constructor(
    private readonly workerUrl: string,
    private readonly start: Start,
  ) {}

  ask<Name extends keyof Calls>(
    name: Name,
    question: Question<Name>,
    onProgress?: Waiter["onProgress"],
  ): Promise<Answer<Name>> {
    return new Promise((resolve, reject) => {
      (this.worker ??= this.newWorker()).postMessage([name, question]);
      this.waiters.push({ resolve, reject, onProgress });
    });
  }

  /** Rejects every open question with `Cancelled`. The next one starts a new worker. */
  cancel(): void {
    this.end(new Cancelled());
  }

  private end(cause: Error): void {
    this.worker?.terminate();
    this.worker = undefined;
    for (const waiter of this.waiters.splice(0)) {
      waiter.reject(cause);
    }
  }

  private newWorker(): Worker {
    const worker = new Worker(this.workerUrl);
    worker.onerror = () => {
      this.end(new Error("the browser stopped the verifier, perhaps for lack of memory"));
    };
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if (worker !== this.worker) {
        return; // it was on its way when the worker was ended
      }
      if ("progress" in data) {
        this.waiters[0]?.onProgress?.(data.progress);
      } else if ("error" in data) {
        this.waiters.shift()?.reject(new Error(data.error));
      } else {
        this.waiters.shift()?.resolve(data.answer as never);
      }
    };
    worker.postMessage(this.start);
    return worker;
  }
}
