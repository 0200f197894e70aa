// Verifies a bundle with none of our code. Prints how many signatures of each family hold,
// and how many hashes are wrong.
import { readFileSync } from "node:fs";
import { falcon512 } from "@noble/post-quantum/falcon.js";
import { ml_dsa65 } from "@noble/post-quantum/ml-dsa.js";
import { slh_dsa_sha2_128f } from "@noble/post-quantum/slh-dsa.js";
import { createHash } from "node:crypto";

const families = { ml_dsa_65: ml_dsa65, falcon_512: falcon512, slh_dsa: slh_dsa_sha2_128f };
const hex = (text) => Buffer.from(text.split(":").pop().replaceAll("-", ""), "hex");
const hash = (...parts) => createHash("sha3-256").update(Buffer.concat(parts)).digest();
const integer = (value, size) => {
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64LE(BigInt(value));
  return bytes.subarray(0, size);
};
const text = (value) => Buffer.concat([integer(Buffer.byteLength(value), 4), Buffer.from(value)]);
const time = (value) => integer(Date.parse(value), 8);

const bundle = JSON.parse(readFileSync(process.argv[2], "utf8"));
const keyId = (key) => hash(...Object.keys(families).map((family) => hex(key[family]))).toString("hex");
const counts = { ml_dsa_65: 0, falcon_512: 0, slh_dsa: 0, wrong_hashes: 0 };

function countSignatures(signed, message) {
  const key = bundle.keys.find((candidate) => keyId(candidate) === signed.key_id);
  for (const [name, family] of Object.entries(families)) {
    counts[name] += family.verify(hex(signed.signatures[name]), message, hex(key[name])) ? 1 : 0;
  }
}

let head = Buffer.alloc(32);
for (const [index, node] of bundle.nodes.entries()) {
  head = hash(integer(index, 8), text(node.action_type), hex(node.payload_hash), time(node.timestamp), head);
  counts.wrong_hashes += head.equals(hex(node.node_hash)) ? 0 : 1;
  countSignatures(node, head);
}
const attributes = Object.entries(bundle.attributes ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
countSignatures(
  bundle.seal,
  hash(
    Buffer.from("HATSSEAL"),
    hex(bundle.bundle_id),
    text(bundle.session_id),
    text(bundle.tenant_id),
    time(bundle.created_at),
    integer(attributes.length, 4),
    ...attributes.flat().map(text),
    integer(bundle.nodes.length, 8),
    head,
  ),
);
console.log(JSON.stringify(counts));
