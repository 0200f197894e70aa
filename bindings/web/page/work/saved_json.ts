/**
 * `hats verify --format json` prints a lone input's result by itself, and `hats report` cannot. This
 * makes those bytes from the result's line of JSON Lines, by changing only its layout.
 */

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/.source;
const INPUT_MEMBER = new RegExp(`^\\{"input":${STRING},`);
const TOKEN = new RegExp(`${STRING}|\\[\\]|\\{\\}|[[\\]{},:]`, "g");

export function loneResult(line: string): string {
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(depth)}`;
  const laidOut = line.replace(INPUT_MEMBER, "{").replace(TOKEN, (token) => {
    switch (token) {
      case "{":
      case "[":
        depth++;
        return token + newLine();
      case "}":
      case "]":
        depth--;
        return newLine() + token;
      case ",":
        return token + newLine();
      case ":":
        return ": ";
      default:
        return token;
    }
  });
  return `${laidOut}\n`;
}
