/** Reads what the build put into the page. */
import type { ShippedFiles } from "../runtime/index.js";
import { itemsOf, type Item } from "./inputs/item.js";
import { byId } from "./views/dom.js";
import { gunzip } from "./work/gunzip.js";
import { Verifier } from "./work/verifier.js";

declare const WORKER_SCRIPT: string;
declare const SHIPPED_FILES: ShippedFiles;

function blobOf(base64: string): Blob {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) {
    bytes[i] = text.charCodeAt(i);
  }
  return new Blob([bytes]);
}

export function embeddedVerifier(): Verifier {
  const script = URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: "text/javascript" }));
  const module = blobOf(byId("packed-module").textContent);
  return new Verifier(script, { module, shipped: SHIPPED_FILES });
}

/** The example's folder of trails, and its trust file. */
export async function embeddedExample(): Promise<Item[]> {
  const packed = blobOf(byId("packed-example").textContent);
  const files = (await gunzip(packed).json()) as [path: string, base64: string][];
  return itemsOf(files.map(([path, base64]) => ({ path, contents: blobOf(base64) })));
}
