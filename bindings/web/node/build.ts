/** Writes hats-verify-VERSION.tgz. `npm run build:node` runs this. */
import { buildSync } from "esbuild";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";

import { BUILD, productVersion, shippedFiles, SOURCE } from "../build_inputs.js";

const PACKAGE = join(BUILD, "npm");

/** The files whose types callers see. */
const PUBLIC = ["node/index.ts", "node/options.ts", "runtime/results.ts"];

/** What the README's examples check. */
const EXAMPLES = ["examples/audit", "examples/web1-trail", "examples/web1.pub.json"];

const manifest = {
  name: "hats-verify",
  version: productVersion(),
  description: "Prove offline that a signed log is intact, complete and from whom it claims",
  license: "Apache-2.0",
  engines: { node: ">=18.17" },
  type: "commonjs", // which `import` can load too
  bin: { "hats-verify": "dist/command.js" },
  main: "dist/index.js",
  types: "types/node/index.d.ts",
  exports: {
    ".": { types: "./types/node/index.d.ts", default: "./dist/index.js" },
    "./package.json": "./package.json",
  },
};

function write(path: string, contents: string | Uint8Array): void {
  mkdirSync(dirname(join(PACKAGE, path)), { recursive: true });
  writeFileSync(join(PACKAGE, path), contents);
}

function declarationsOf(fileName: string): string {
  const { outputText, diagnostics = [] } = ts.transpileDeclaration(readFileSync(fileName, "utf8"), {
    fileName,
  });
  for (const { messageText } of diagnostics) {
    throw new Error(`${fileName}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`);
  }
  return outputText;
}

rmSync(PACKAGE, { recursive: true, force: true });
write("package.json", `${JSON.stringify(manifest, null, 2)}\n`);
write("README.md", readFileSync("node/README.md"));
write("LICENSE", readFileSync(join(SOURCE, "LICENSE")));
write("NOTICES.txt", readFileSync(join(BUILD, "NOTICES.txt")));
write("dist/hats.wasm", readFileSync(join(BUILD, "hats.wasm")));
write("dist/shipped.json", JSON.stringify(shippedFiles()));
for (const path of EXAMPLES) {
  cpSync(join(SOURCE, path), join(PACKAGE, path), { recursive: true });
}
for (const path of PUBLIC) {
  write(join("types", path.replace(/\.ts$/, ".d.ts")), declarationsOf(path));
}
buildSync({
  entryPoints: ["node/index.ts", "node/command.ts", "node/worker.ts"],
  outdir: join(PACKAGE, "dist"),
  bundle: true,
  platform: "node",
  target: "node18",
  logLevel: "warning",
});
execFileSync("npm", ["pack", "--silent", "--pack-destination", BUILD], { cwd: PACKAGE });
