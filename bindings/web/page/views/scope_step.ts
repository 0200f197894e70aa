/** Step 3: the period, and the other settings that narrow the question. */
import type { Claim, Evidence } from "../inputs/evidence.js";
import type { Scope } from "../inputs/plan.js";
import { plainTime } from "../text.js";
import { button, byId, element, fill } from "./dom.js";
import { TimeField } from "./time_field.js";

export class ScopeStep {
  private readonly since = new TimeField("since");
  private readonly until = new TimeField("until");
  private readonly at = new TimeField("at");
  private readonly sources = byId("sources", HTMLTextAreaElement);
  private readonly maxGap = byId("max-gap", HTMLInputElement);

  constructor(private readonly onChange: () => void) {
    byId("scope-step").addEventListener("input", onChange);
  }

  read(): Scope {
    const { since, until, at } = this;
    const obstacles = Object.entries({ From: since, Until: until, "As of": at })
      .filter(([, field]) => field.isUnfinished)
      .map(([label]) => `Finish the date and time under “${label}” in step 3, or clear them.`);
    if (Date.parse(since.value) >= Date.parse(until.value)) {
      obstacles.push(
        "The period in step 3 must end after it starts. For one day, give the next day as its end.",
      );
    }
    return {
      since: since.value,
      until: until.value,
      at: at.value,
      sources: this.sources.value
        .split("\n")
        .map((it) => it.trim())
        .filter((it) => it !== ""),
      maxGap: this.maxGap.value.trim(),
      obstacles,
    };
  }

  /** What is not given is cleared. */
  set({ since = "", until = "", at = "", sources = [], maxGap = "" }: Partial<Scope>): void {
    this.since.value = since;
    this.until.value = until;
    this.at.value = at;
    this.sources.value = sources.join("\n");
    this.maxGap.value = maxGap;
  }

  showClaims(items: Evidence[]): void {
    const claims = items.flatMap(({ name, claim }) => (claim ? [this.claimRow(name, claim)] : []));
    fill(byId("claims"), ...claims);
  }

  private claimRow(name: string, claim: Claim): HTMLElement {
    const sources =
      claim.sources.length > 0 ? `, and only the sources ${claim.sources.join(", ")}` : "";
    const period = element(
      "b",
      "",
      `${plainTime(claim.since)} to ${plainTime(claim.until)} UTC${sources}`,
    );
    const about = element(
      "div",
      "",
      element("p", "", element("bdi", "", name), " says that it covers ", period, "."),
      element(
        "p",
        "note",
        "That is the exporter's claim, and nobody signed it. Use it only if it is what you asked for.",
      ),
    );
    const use = button("Use this", `period of ${name}`, () => {
      this.set({ ...this.read(), ...claim });
      byId("more-settings", HTMLDetailsElement).open ||= claim.sources.length > 0;
      this.onChange();
    });
    return element("li", "", about, use);
  }
}
