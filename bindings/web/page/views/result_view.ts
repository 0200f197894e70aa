/** Runs the check and shows its result, until that is withdrawn. */
import { messageOf } from "../../runtime/file_system.js";
import type { AuditReport, VerifyReport } from "../../runtime/index.js";
import { leftOut } from "../inputs/left_out.js";
import type { Plan } from "../inputs/plan.js";
import { contentsOf } from "../lines/logs.js";
import { shellLine, someOf } from "../text.js";
import { wordsOf, type Outcome } from "../work/messages.js";
import { Cancelled, type Verifier } from "../work/verifier.js";
import { Activity } from "./activity.js";
import { byId, fill, onClick } from "./dom.js";
import { showFindings } from "./findings_view.js";
import { LinesView } from "./lines_view.js";
import { clearReport, showReport } from "./report_view.js";
import { Tabs } from "./tabs.js";

/** Long enough for a browser to ask where the file should go. */
const DOWNLOAD_LIFE_MS = 10 * 60 * 1000;

const MOST_NAMED = 20;

function save(name: string, text: string, type: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
  setTimeout(() => {
    URL.revokeObjectURL(link.href);
  }, DOWNLOAD_LIFE_MS);
}

export class ResultView {
  private readonly section = byId("result");
  private readonly message = byId("check-message");
  private readonly activity: Activity;
  private readonly tabs: Tabs;
  private readonly lines: LinesView;
  /** What is being checked, or was. */
  private plan?: Plan;
  private outcome?: Outcome;

  constructor(verifier: Verifier) {
    this.activity = new Activity(byId("check-activity"), verifier);
    this.tabs = new Tabs(byId("tabs"), (id) => {
      if (id === "lines-tab") {
        this.lines.showFirstLines();
      }
    });
    this.lines = new LinesView(verifier);
    onClick("print", print.bind(window));
    onClick("save-html", () => {
      save("hats-report.html", this.outcome?.html ?? "", "text/html");
    });
    onClick("save-json", () => {
      save("hats-report.json", this.outcome?.json ?? "", "application/json");
    });
  }

  /** The inputs have changed, so neither a result nor a running check is about them. */
  withdraw(): void {
    if (this.plan !== undefined) {
      this.clear();
      fill(this.message, "You changed something, so the result is withdrawn. Check again.");
    }
  }

  async check(plan: Plan): Promise<void> {
    if (this.activity.isRunning) {
      return;
    }
    this.clear();
    this.plan = plan;
    try {
      const running = this.activity.run("Checking", "check", plan.job);
      this.activity.cancelButton.focus();
      this.show(plan, await running);
    } catch (error) {
      if (this.plan === plan) {
        this.clear();
        const cause =
          error instanceof Cancelled
            ? "You cancelled the check"
            : `The check could not be made (${messageOf(error)})`;
        fill(this.message, `${cause}. Nothing is verified.`);
        byId("check").focus();
      }
    }
  }

  private clear(): void {
    this.activity.cancel();
    this.lines.clear();
    this.plan = this.outcome = undefined;
    this.section.hidden = true;
    delete this.section.dataset.status;
    clearReport(byId("report"));
  }

  private show(plan: Plan, outcome: Outcome): void {
    const { job } = plan;
    const report = JSON.parse(outcome.json) as AuditReport | VerifyReport;
    showReport(byId("report"), outcome.html);
    const { logs, findings, checked } = contentsOf(report, job);
    const unchecked = someOf(leftOut(plan, checked), MOST_NAMED);
    fill(byId("left-out"), unchecked && `Left out of this check: ${unchecked}.`);
    fill(byId("command"), shellLine(["hats", ...wordsOf(job)]));
    fill(byId("result-status"), `: ${report.status}`);
    this.lines.prepare(job, logs, report.status);
    byId("lines-tab").hidden = logs.length === 0;
    showFindings(findings, (place) => {
      this.tabs.select("lines-tab");
      this.lines.goTo(place);
    });
    this.outcome = outcome;
    this.tabs.select("report-tab");
    this.section.dataset.status = report.status;
    this.section.hidden = false;
    byId("result-heading").focus({ preventScroll: true });
    this.section.scrollIntoView();
  }
}
