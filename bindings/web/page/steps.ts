/** Holds what the user has given, and keeps the three steps and the result in line with it. */
import { messageOf } from "../runtime/file_system.js";
import { embeddedExample } from "./embedded.js";
import { surveyEvidence, type Evidence } from "./inputs/evidence.js";
import type { Item } from "./inputs/item.js";
import { makePlan, type Plan } from "./inputs/plan.js";
import { surveyTrusted, typedSigner, type Trusted } from "./inputs/trusted.js";
import { someOf } from "./text.js";
import { announce, byId, element, fill } from "./views/dom.js";
import { showEvidence, showTrusted } from "./views/item_lists.js";
import { ResultView } from "./views/result_view.js";
import { ScopeStep } from "./views/scope_step.js";
import type { Verifier } from "./work/verifier.js";

const EXAMPLE = { since: "2026-05-11T00:00:00Z", at: "2026-05-19T09:00:00Z" };

export class Steps {
  private readonly evidence = new Map<string, Evidence>();
  private readonly trusted = new Map<string, Trusted>();
  private readonly replaced = new Set<string>();
  private readonly result: ResultView;
  private readonly scope = new ScopeStep(() => {
    this.result.withdraw();
    this.showNeeds(this.plan());
  });
  private isExample = false;
  /** Reading files takes time, so changes wait for one another here. */
  private changes = Promise.resolve();
  private changesWaiting = 0;

  constructor(private readonly verifier: Verifier) {
    this.result = new ResultView(verifier);
    this.show();
  }

  addEvidence(items: Promise<Item[]>): void {
    this.add("evidence", this.evidence, async () =>
      (await Promise.all((await items).map(surveyEvidence))).flat(),
    );
  }

  addTrusted(items: Promise<Item[]>): void {
    this.add("trust", this.trusted, async () => surveyTrusted(this.verifier, await items));
  }

  addSigner(keyId: string): void {
    this.add("trust", this.trusted, () => Promise.resolve([typedSigner(keyId)]));
  }

  tryExample(until: string): void {
    this.change("evidence", async () => {
      this.reset();
      this.isExample = true;
      for (const item of await embeddedExample()) {
        if (item.isFolder) {
          for (const it of await surveyEvidence(item)) {
            this.evidence.set(it.name, it);
          }
        } else {
          for (const trusted of await surveyTrusted(this.verifier, [item])) {
            this.trusted.set(trusted.name, trusted);
          }
        }
      }
      this.scope.set({ ...EXAMPLE, until });
    });
    this.check();
  }

  startAgain(): void {
    this.change("evidence", () => {
      this.reset();
    });
    fill(byId("check-message"));
    fill(byId("trust-message"));
    byId("choose-evidence").focus();
  }

  check(): void {
    fill(byId("check-message"));
    void this.changes.then(async () => {
      const plan = this.plan();
      this.showNeeds(plan);
      if (this.changesWaiting > 0 || plan.obstacles.length > 0) {
        byId("needs").focus();
      } else {
        await this.result.check(plan);
      }
    });
  }

  private reset(): void {
    this.evidence.clear();
    this.trusted.clear();
    this.replaced.clear();
    this.scope.set({});
    this.isExample = false;
  }

  /** The example's keys are for the example alone, so it goes whole when its files are touched. */
  private leaveExample(): void {
    if (this.isExample) {
      this.reset();
    }
  }

  private add<Entry extends { name: string }>(
    step: "evidence" | "trust",
    entries: Map<string, Entry>,
    survey: () => Promise<Entry[]>,
  ): void {
    this.change(step, async () => {
      this.leaveExample();
      const added = await survey();
      for (const entry of added) {
        if (entries.has(entry.name)) {
          this.replaced.add(entry.name);
        }
        entries.set(entry.name, entry);
      }
      if (added.length === 0) {
        fill(byId(`${step}-message`), "There are no files in that.");
      } else {
        announce(`Added ${someOf(added.map(({ name }) => name))}.`);
      }
    });
  }

  private remove(step: "evidence" | "trust", entries: Map<string, unknown>, name: string): void {
    this.change(step, () => {
      this.leaveExample();
      entries.delete(name);
      this.replaced.delete(name);
      announce(`Removed ${name}.`);
    });
    byId(`choose-${step}`).focus();
  }

  private change(step: "evidence" | "trust", make: () => void | Promise<void>): void {
    const message = fill(byId(`${step}-message`));
    this.result.withdraw();
    this.changesWaiting++;
    byId("steps").setAttribute("aria-busy", "true");
    this.changes = this.changes
      .then(make)
      .catch((error: unknown) => void fill(message, `That could not be read: ${messageOf(error)}`))
      .then(() => {
        this.changesWaiting--;
        this.show();
      });
  }

  private plan(): Plan {
    const now = new Date().toISOString().replace(/\.\d+/, "");
    return makePlan(
      [...this.evidence.values()],
      [...this.trusted.values()],
      [...this.replaced],
      this.scope.read(),
      now,
    );
  }

  private show(): void {
    const plan = this.plan();
    const [evidence, trusted] = [[...this.evidence.values()], [...this.trusted.values()]];
    showEvidence(evidence, plan.roles, ({ name }) => {
      this.remove("evidence", this.evidence, name);
    });
    showTrusted(trusted, evidence, ({ name }) => {
      this.remove("trust", this.trusted, name);
    });
    this.scope.showClaims(evidence);
    this.showNeeds(plan);
    const isEmpty = evidence.length + trusted.length === 0;
    byId("example").hidden = !isEmpty && !this.isExample;
    byId("start-again").hidden = isEmpty;
    byId("period-unused").hidden = plan.hasTrails || plan.job.paths.length === 0;
    document.body.classList.toggle("is-example", this.isExample);
    byId("steps").setAttribute("aria-busy", String(this.changesWaiting > 0));
  }

  private showNeeds({ obstacles, advice }: Plan): void {
    const needs = [
      ...obstacles.map((text) => element("li", "obstacle", text)),
      ...advice.map((text) => element("li", "", text)),
    ];
    fill(byId("needs"), ...needs);
    const check = fill(
      byId("check"),
      obstacles.length === 0 && advice.length > 0 ? "Check anyway" : "Check",
    );
    check.setAttribute("aria-disabled", String(obstacles.length > 0));
  }
}
