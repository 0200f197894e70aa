// usage: node check.mjs PUBLIC_KEY entry|checkpoint FILE
// Exits 0 if the signature holds, by code that is not ours.
import { createHash, createPublicKey, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import assert from "node:assert";

// Its ES module build does not load under Debian 12's Node.js 18.
const { Sign1 } = createRequire(import.meta.url)("@auth0/cose");

const [keyPath, kind, path] = process.argv.slice(2);
const key = createPublicKey(readFileSync(keyPath));

if (kind === "entry") {
  await Sign1.decode(readFileSync(path)).verify(key);
} else {
  const [body, signatureLine] = readFileSync(path, "utf8").split("\n\n");
  const [dash, name, digits] = signatureLine.trimEnd().split(" ");
  const signature = Buffer.from(digits, "base64");
  const raw = Buffer.from(key.export({ format: "jwk" }).x, "base64url");
  const id = createHash("sha256").update(`${name}\n\x01`).update(raw).digest().subarray(0, 4);
  assert(dash === "\u2014" && name === body.split("\n")[0] && id.equals(signature.subarray(0, 4)));
  assert(verify(null, Buffer.from(`${body}\n`), key, signature.subarray(4)));
}
