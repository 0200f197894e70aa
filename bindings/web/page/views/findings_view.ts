/** The tab that lists the findings, each with a way to its line. */
import type { Place, PlacedFinding } from "../lines/logs.js";
import { counted } from "../text.js";
import { button, byId, element, fill } from "./dom.js";

const MOST_SHOWN = 1000;
const TONES = { failure: "bad", error: "bad", fault: "bad", undecided: "open", warning: "warning" };

function findingRow(
  { problem, subject, place }: PlacedFinding,
  goTo: (place: Place) => void,
): HTMLElement {
  const code = element("span", "sign", element("code", "", problem.error_code));
  const heading = element("p", "", code, " ", element("bdi", "name", subject));
  const row = element(
    "li",
    TONES[problem.severity],
    element("div", "", heading, element("p", "", element("bdi", "", problem.message))),
  );
  if (place !== undefined) {
    const label = "entry" in place ? "Go to the line" : `Go to segment ${place.segment}`;
    row.append(button(label, `of ${problem.error_code} in ${subject}`, goTo.bind(null, place)));
  }
  return row;
}

export function showFindings(findings: PlacedFinding[], goTo: (place: Place) => void): void {
  fill(
    byId("findings"),
    ...findings.slice(0, MOST_SHOWN).map((finding) => findingRow(finding, goTo)),
  );
  const more = findings.length - MOST_SHOWN;
  fill(byId("findings-note"), more > 0 ? `The JSON has ${counted(more, "more finding")}.` : "");
  fill(byId("findings-tab"), `Findings (${findings.length.toLocaleString("en")})`).hidden =
    findings.length === 0;
}
