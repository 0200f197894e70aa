/** The tab in which the verified lines are read and searched. */
import { messageOf } from "../../runtime/file_system.js";
import { LineReader, type Query, type Standings } from "../lines/line_reader.js";
import type { Log, Place } from "../lines/logs.js";
import { Pages } from "../lines/pages.js";
import { someOf } from "../text.js";
import type { Job } from "../work/messages.js";
import { Cancelled, type Verifier } from "../work/verifier.js";
import { Activity } from "./activity.js";
import { byId, element, fill, onClick } from "./dom.js";
import { lineRow } from "./line_row.js";
import { TimeField } from "./time_field.js";

const ENTRIES_BEFORE_A_FINDING = 3;

interface Search {
  pages: Pages;
  standings: Standings;
  /** Set if it began at a finding. Only then can it have lines that are not verified. */
  place?: Place;
}

function offer(select: HTMLSelectElement, all: string, labels: string[]): void {
  fill(select, element("option", "", all));
  for (const label of labels) {
    select.append(element("option", "", label));
  }
}

/** What was chosen of the things that `offer` listed, or nothing for all of them. */
function chosen<Thing>(select: HTMLSelectElement, things: Thing[]): Thing | undefined {
  return things[select.selectedIndex - 1];
}

function describe({ pages, place }: Search): string {
  const { start, lines } = pages.current;
  if (place === undefined) {
    const end = pages.hasLater ? "" : " There are no more.";
    return lines.length > 0
      ? `Lines ${start + 1} to ${start + lines.length} of those that match.${end}`
      : "No verified line matches.";
  }
  if ("entry" in place) {
    const isAbsent = start === 0 && !lines.some(({ entry }) => entry === place.entry);
    return `${place.log.name}, from just before the finding.${isAbsent ? " Its own line cannot be read." : ""}`;
  }
  const isAbsent = start === 0 && lines[0]?.segment !== place.segment;
  const about = isAbsent
    ? "No line of that segment can be read."
    : "The finding is about the segment as a whole.";
  return `${place.log.name}, from segment ${place.segment} on. ${about}`;
}

/** Why a line that exists may not be found. */
function limitsOf({ flags }: Job, status: string): string[] {
  const isNarrowed = flags.some(([name]) => ["since", "until", "source"].includes(name));
  return [
    isNarrowed && "Only the period and sources of step 3 are searched.",
    status !== "VERIFIED" && `The check gave ${status}, so lines may be missing.`,
  ].filter((limit) => limit !== false);
}

function cautionsOn({ standings, place }: Search): string[] {
  const notPassed = [...standings].filter(([, { status }]) => status !== "VERIFIED");
  const names = someOf(notPassed.map(([{ name }, { status }]) => `${name} is ${status}`));
  const hasLeftOut = [...standings.values()].some(({ leftOut }) => leftOut > 0);
  return [
    notPassed.length > 0 && `${names}: read the report before you rely on these lines.`,
    hasLeftOut && !place && "What failed is left out.",
  ].filter((caution) => caution !== false);
}

export class LinesView {
  private readonly machine = byId("search-machine", HTMLSelectElement);
  private readonly source = byId("search-source", HTMLSelectElement);
  private readonly since = new TimeField("search-since");
  private readonly until = new TimeField("search-until");
  private readonly text = byId("search-text", HTMLInputElement);
  private readonly form = byId("search", HTMLFormElement);
  private readonly message = byId("lines-message");
  private readonly activity: Activity;
  private logs: Log[] = [];
  private sources: string[] = [];
  private limits: string[] = [];
  private reader?: LineReader;
  private search?: Search;

  constructor(verifier: Verifier) {
    this.activity = new Activity(byId("lines-activity"), verifier);
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.searchAsAsked();
    });
    onClick(
      "earlier",
      () =>
        void this.turn((pages) => {
          pages.goEarlier();
        }, true),
    );
    onClick("later", () => void this.turn((pages) => pages.goLater(), true));
  }

  clear(): void {
    this.activity.cancel();
    this.reader = undefined;
    this.showNothing("");
  }

  /** Nothing is read until it is asked for, because that means verifying again. */
  prepare(job: Job, logs: Log[], status: string): void {
    this.limits = limitsOf(job, status);
    this.reader = new LineReader(job, (doing, question) =>
      this.activity.run(doing, "lines", question),
    );
    this.logs = logs;
    this.sources = [...new Set(logs.flatMap((log) => log.sources))].sort();
    const hasTwins = new Set(logs.map(({ name }) => name)).size < logs.length;
    this.form.reset();
    offer(
      this.machine,
      "All",
      logs.map(({ name, path }) => (hasTwins ? `${name} (${path})` : name)),
    );
    offer(this.source, "All", this.sources);
    this.form.classList.toggle(
      "of-bundles",
      logs.some(({ origin }) => origin === undefined),
    );
  }

  showFirstLines(): void {
    if (this.search === undefined) {
      this.searchAsAsked();
    }
  }

  goTo(place: Place): void {
    this.form.reset();
    this.machine.selectedIndex = this.logs.indexOf(place.log) + 1;
    const start =
      "entry" in place
        ? { first_entry: Math.max(0, place.entry - ENTRIES_BEFORE_A_FINDING) }
        : { first_segment: place.segment };
    this.start([place.log], { ...start, also_unverified: true }, place);
  }

  private searchAsAsked(): void {
    if (this.since.isUnfinished || this.until.isUnfinished) {
      this.showNothing("Finish the dates and times, or clear them.");
      return;
    }
    const log = chosen(this.machine, this.logs);
    this.start(log ? [log] : this.logs, {
      since: this.since.value || undefined,
      until: this.until.value || undefined,
      source: chosen(this.source, this.sources),
      text: this.text.value || undefined,
      any_case: true,
    });
  }

  private start(logs: Log[], query: Query, place?: Place): void {
    const standings: Standings = new Map();
    this.activity.cancel();
    this.showNothing("");
    this.search = this.reader && {
      pages: new Pages(this.reader.search(logs, query, standings)),
      standings,
      place,
    };
    void this.turn((pages) => pages.goLater(), place !== undefined);
  }

  private async turn(
    go: (pages: Pages) => void | Promise<void>,
    takesFocus: boolean,
  ): Promise<void> {
    const { search } = this;
    if (search === undefined) {
      return;
    }
    if (takesFocus) {
      this.message.focus();
    }
    byId("earlier").hidden = byId("later").hidden = true;
    byId("lines").setAttribute("aria-busy", "true");
    try {
      await go(search.pages);
      if (search === this.search) {
        this.show(search);
      }
    } catch (error) {
      if (search === this.search) {
        this.showNothing(
          error instanceof Cancelled
            ? "You cancelled the search."
            : `The lines cannot be read: ${messageOf(error)}`,
        );
        this.message.focus();
      }
    }
  }

  private showNothing(why: string): void {
    this.search = undefined;
    fill(this.message, why);
    fill(byId("lines")).setAttribute("aria-busy", "false");
    byId("earlier").hidden = byId("later").hidden = true;
  }

  private show(search: Search): void {
    const { pages, place } = search;
    const sought = place && "entry" in place ? place.entry : undefined;
    const rows = pages.current.lines.map((line) => lineRow(line, line.entry === sought));
    fill(byId("lines"), ...rows).setAttribute("aria-busy", "false");
    fill(
      this.message,
      describe(search),
      ...[...cautionsOn(search), ...(place ? [] : this.limits)].map((text) =>
        element("span", "caution", ` ${text}`),
      ),
    );
    byId("earlier").hidden = !pages.hasEarlier;
    byId("later").hidden = !pages.hasLater;
    if (document.activeElement === this.message) {
      this.message.scrollIntoView();
    }
    rows.find((row) => row.hasAttribute("aria-current"))?.focus();
  }
}
