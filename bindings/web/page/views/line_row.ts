/** Shows one line of a log, which can be any bytes. */
import type { Line } from "../lines/line_reader.js";
import { counted, INVISIBLE } from "../text.js";
import { element } from "./dom.js";

/** In bytes that are written as %NN: what should be one character in UTF-8, or else one byte. */
const CHARACTER = /%[cd].%[89ab].|%e.(?:%[89ab].){2}|%f.(?:%[89ab].){3}|%../g;
const INVISIBLE_RUN = new RegExp(`(${INVISIBLE.source}+)`, "u");

/** A byte that is not UTF-8 is spelt \xNN, as in the reports. */
function textOfHex(hex: string): string {
  return hex.replace(/../g, "%$&").replace(CHARACTER, (bytes) => {
    try {
      return decodeURIComponent(bytes);
    } catch {
      return bytes.replaceAll("%", "\\x");
    }
  });
}

/** A frame tells a character that is spelt out from text that only looks like one. */
function markedText(text: string): HTMLElement {
  const marked = element("code", "");
  text.split(INVISIBLE_RUN).forEach((part, i) => {
    marked.append(i % 2 === 0 ? part : element("span", "spelt", part));
  });
  return marked;
}

function remarksOn({ unverified, fragment, unfinished, size, text }: Line): string[] {
  const shown = text.length / 2;
  return [
    unverified && "NOT VERIFIED. Do not rely on this line, its time or its source.",
    fragment && "Part of this line is withheld, lost or not verified.",
    unfinished && "This line was not finished.",
    size > shown &&
      `Only the first ${shown.toLocaleString("en")} of its ${counted(size, "byte")} are shown.`,
  ].filter((remark) => remark !== false);
}

export function lineRow(line: Line, isSought: boolean): HTMLElement {
  const when =
    line.time === undefined
      ? `line ${line.entry}`
      : new Date(line.time).toISOString().replace(/[TZ]/g, " ").trim();
  const where = [line.machine ?? [], textOfHex(line.source)]
    .flat()
    .map((name) => element("bdi", "", name, " "));
  const text = markedText(textOfHex(line.text));
  const remarks = remarksOn(line).map((remark) => element("span", "remark", remark));
  const about = element(
    "div",
    "note",
    element("span", "", when, " "),
    element("span", "", ...where),
  );
  const row = element(
    "li",
    line.unverified ? "unverified" : "",
    about,
    element("div", "", ...remarks, text),
  );
  if (isSought) {
    row.setAttribute("aria-current", "true");
    row.tabIndex = -1;
  }
  return row;
}
