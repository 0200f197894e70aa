/**
 * The module knows only POSIX paths. On Windows the first name in a path is therefore a drive or a
 * share: `C:\logs\a` is `/C:/logs/a`, and `\\server\share\a` is `/\\server\share/a`.
 */
import { win32 } from "node:path";

const ROOT = /^([A-Za-z]:|\\\\[^\\]+\\[^\\]+)$/;

/** A relative path stays relative. `directory` completes paths such as `\logs` and `C:logs`. */
export function modulePath(path: string, directory: string): string {
  const plain = path.replace(/^\\\\\?\\UNC\\/i, "\\\\").replace(/^\\\\\?\\(?=[A-Za-z]:)/, "");
  if (win32.parse(plain).root === "") {
    return plain.replaceAll("\\", "/");
  }
  const whole = win32.resolve(directory, plain);
  const { root } = win32.parse(whole);
  return `/${root.slice(0, -1)}/${whole.slice(root.length).replaceAll("\\", "/")}`;
}

/**
 * Undefined if Windows has no such path. A name with `\` or `:` is refused, since Windows would
 * take it for a way out of a directory that hats believes the name to be in.
 */
export function windowsPath(path: string): string | undefined {
  const [root = "", ...names] = path.split("/").filter((name) => name !== "");
  if (!ROOT.test(root) || names.some((name) => /[\\:]/.test(name))) {
    return undefined;
  }
  return `${root}\\${names.join("\\")}`;
}

/** Only a pattern for --source can look like a Windows path and not be one. */
export function moduleArguments(args: readonly string[], directory: string): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return args.map((word, index) => {
    if (index > end) {
      return modulePath(word, directory);
    }
    const flag = /^--[^=]+=/.exec(word)?.[0] ?? "";
    const isPattern = flag === "--source=" || args[index - 1] === "--source";
    return isPattern ? word : flag + modulePath(word.slice(flag.length), directory);
  });
}
