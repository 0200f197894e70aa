/**
 * Shows a report that hats wrote. It goes into a shadow tree and not a frame, because only then
 * does a browser print it whole. hats escapes the evidence's text. Should it ever fail to, the
 * page's policy lets nothing run or load, and a report with an active element is not shown.
 */

const INERT_ELEMENTS = new Set(
  `a article b bdi br circle code col colgroup dd details div dl dt figcaption figure footer g h1 h2
   h3 header i li line main p path pre rect section small span summary svg table tbody td text th
   thead title tr ul`.split(/\s+/),
);

/** The page has the margins and the palette already. */
const FITTING = "body { max-width: none; padding: 0; }";

function sheetOf(css: string): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return sheet;
}

function checkInert(part: Element): void {
  const leadsOut = part.localName === "a" && !part.getAttribute("href")?.startsWith("#");
  if (!INERT_ELEMENTS.has(part.localName) || leadsOut) {
    throw new Error(`the report has an element that it should not have: ${part.localName}`);
  }
}

export function showReport(host: HTMLElement, html: string): void {
  const bodyAt = html.indexOf("<body>");
  const styles = Array.from(
    html.slice(0, bodyAt).matchAll(/<style>([^]*?)<\/style>/g),
    (match) => match[1] ?? "",
  );
  const { body } = new DOMParser().parseFromString(html.slice(bodyAt), "text/html");
  body.querySelectorAll("*").forEach(checkInert);

  const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [...styles, FITTING].map(sheetOf);
  root.replaceChildren(body);
  for (const link of body.querySelectorAll("a")) {
    link.addEventListener("click", () => root.getElementById(link.hash.slice(1))?.scrollIntoView());
  }
}

export function clearReport(host: HTMLElement): void {
  host.shadowRoot?.replaceChildren();
}
