/** How the page spells names, numbers and commands. */

/** Controls, direction marks and whatever else cannot be seen. */
export const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u;

/** As the reports spell such a character. */
function spelt(character: string): string {
  return `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`;
}

export function visible(text: string): string {
  return text.replace(new RegExp(INVISIBLE, "gu"), spelt);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** The first few of a list that may be very long. */
export function someOf(names: string[], most = 3): string {
  const more = names.length > most ? ` and ${names.length - most} more` : "";
  return names.slice(0, most).join(", ") + more;
}

/** An RFC 3339 time in UTC, without seconds or milliseconds that are zero. */
export function plainTime(time: string): string {
  return time.replace("T", " ").replace(/(:00)?(\.000)?Z$/, "");
}

function shellWord(word: string): string {
  if (/^[\w+.,:/@%-]+$/.test(word)) {
    return word;
  }
  const inOctal = (character: string) =>
    Array.from(
      new TextEncoder().encode(character),
      (byte) => `\\${byte.toString(8).padStart(3, "0")}`,
    );
  const quoted = word.replaceAll("'", "'\\''");
  return `'${quoted.replace(new RegExp(INVISIBLE, "gu"), (it) => `'$'${inOctal(it).join("")}''`)}'`;
}

export function shellLine(words: string[]): string {
  return words.map(shellWord).join(" ");
}
