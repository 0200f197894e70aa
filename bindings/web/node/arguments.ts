/**
 * Turns a call into a command line. Callers may not be typed, and an option that was dropped would
 * be a check that was never made, so whatever is not understood is a TypeError.
 */
import { types } from "node:util";

import type { AuditOptions, CommonOptions, VerifyOptions } from "./options.js";

interface Kind {
  expected: string;
  /** What follows the flag, each time that it is given. Undefined if the value is not of this kind. */
  endings(value: unknown): string[] | undefined;
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "" && !value.includes("\0");
}

function textsOf(value: unknown): string[] | undefined {
  const values: unknown[] = Array.isArray(value) ? Array.from(value) : [value];
  return values.length > 0 && values.every(isText) ? values : undefined;
}

const text: Kind = {
  expected: "a string that is not empty",
  endings: (value) => (isText(value) ? [`=${value}`] : undefined),
};
const texts: Kind = {
  expected: "a string that is not empty, or an array of one or more",
  endings: (value) => textsOf(value)?.map((each) => `=${each}`),
};
const time: Kind = {
  expected: "a valid Date, or a string that is not empty",
  endings: (value) => text.endings(types.isDate(value) ? value.toJSON() : value),
};
const boolean: Kind = {
  expected: "true or false",
  endings: (value) => (typeof value === "boolean" ? [""].filter(() => value) : undefined),
};
const directory: Kind = { ...text, endings: (value) => (isText(value) ? [] : undefined) };
const signal: Kind = {
  expected: "an AbortSignal",
  endings: (value) => (value instanceof AbortSignal ? [] : undefined),
};

const COMMON: Record<keyof CommonOptions, Kind> = {
  source: texts,
  rules: text,
  maxGap: text,
  at: time,
  shard: text,
  cwd: directory,
  signal,
};

const VERIFY: Record<keyof VerifyOptions, Kind> = {
  ...COMMON,
  key: texts,
  signer: texts,
  trust: text,
  since: time,
  until: time,
  checkpoint: texts,
  payloads: text,
  saltSeed: text,
  excerpt: text,
  stamp: text,
  extends: text,
  continues: text,
  series: boolean,
  allowUnsealed: boolean,
  head: text,
  pipeline: text,
  rulesVersion: text,
  maxUnpacked: text,
  report: text,
  bundle: text,
  data: text,
  allowUnsigned: boolean,
  strict: boolean,
};

const AUDIT: Record<keyof AuditOptions, Kind> = {
  ...COMMON,
  trust: text,
  since: time,
  until: time,
  checkpoints: text,
};

function flagsOf(
  command: string,
  kinds: Record<string, Kind>,
  options: Record<string, unknown>,
): string[] {
  for (const name in options) {
    if (!Object.hasOwn(kinds, name)) {
      const known = Object.keys(kinds).sort().join(", ");
      throw new TypeError(`${command}() has no option ${JSON.stringify(name)}; it has ${known}`);
    }
  }
  const given = Object.entries(kinds).filter(([name]) => name in options);
  return given.flatMap(([name, kind]) => {
    const endings = kind.endings(options[name]);
    if (endings === undefined) {
      throw new TypeError(`the option "${name}" of ${command}() must be ${kind.expected}`);
    }
    const flag = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    return endings.map((ending) => `--${flag}${ending}`);
  });
}

export function commandLine(
  command: "verify" | "audit",
  paths: unknown,
  options: unknown,
): string[] {
  const operands = textsOf(paths) ?? [];
  if (operands.length === 0) {
    throw new TypeError(`${command}() needs a path, or an array of one or more paths`);
  }
  if (Object.prototype.toString.call(options) !== "[object Object]") {
    throw new TypeError(`the options of ${command}() must be an object`);
  }
  const flags = flagsOf(
    command,
    command === "verify" ? VERIFY : AUDIT,
    options as Record<string, unknown>,
  );
  return [command, "--format=json", ...flags, "--", ...operands];
}
