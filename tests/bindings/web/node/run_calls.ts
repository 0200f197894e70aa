/** Runs the calls on standard input on the disk, as Node does, or on a tree, as the page does. */
import { readFileSync } from "node:fs";

import { surroundingsOnDisk } from "../../../../bindings/web/node/on_disk.js";
import {
  captureCommand,
  FileTree,
  inputOf,
  type Surroundings,
} from "../../../../bindings/web/runtime/index.js";
import { contentsOf, program } from "./program.js";

interface Call {
  args: string[];
  directory: string;
  /** In Latin-1, as is the answer's stdout. */
  stdin: string;
}

const trees = new Map<string, FileTree>();

function treeOf(directory: string): Surroundings {
  let tree = trees.get(directory);
  if (tree === undefined) {
    const { files, directories } = contentsOf(directory);
    tree = new FileTree(files, { directories });
    trees.set(directory, tree);
  }
  return { files: tree, directory };
}

function answer({ args, stdin }: Call, surroundings: Surroundings) {
  const done = captureCommand(program, args, {
    ...surroundings,
    stdin: inputOf(Buffer.from(stdin, "latin1")),
  });
  return [done.exitCode, Buffer.from(done.stdout).toString("latin1"), done.stderr];
}

const SYSTEMS = { disk: surroundingsOnDisk, tree: treeOf };

const { calls, systems } = JSON.parse(readFileSync(0, "utf8")) as {
  calls: Call[];
  systems: (keyof typeof SYSTEMS)[];
};
const answers = calls.map((call) =>
  Object.fromEntries(
    systems.map((system) => [system, answer(call, SYSTEMS[system](call.directory))]),
  ),
);
console.log(JSON.stringify(answers));
