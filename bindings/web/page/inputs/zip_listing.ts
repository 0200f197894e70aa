/**
 * Lists a ZIP file, so that the page can say what is in it before the check. No verdict rests on
 * this: hats reads the file itself, and is stricter.
 */

export interface Member {
  path: string;
  /** Reads the member, which should be a short text. */
  text(): Promise<string>;
}

const END = { signature: 0x06054b50, size: 22, longestComment: 0xffff };
const LOCATOR_64 = { signature: 0x07064b50, size: 20 };
const ENTRY = { signature: 0x02014b50, size: 46 };
const LOCAL_HEADER_SIZE = 30;
const DEFLATED = 8;
const MOST_LISTED_BYTES = 16 * 1024 * 1024;
const MOST_TEXT_BYTES = 64 * 1024;

async function viewOf(zip: Blob, start: number, size: number): Promise<DataView<ArrayBuffer>> {
  return new DataView(await zip.slice(start, start + size).arrayBuffer());
}

async function directoryStart(zip: Blob): Promise<number> {
  const size = LOCATOR_64.size + END.size + END.longestComment;
  const tail = await viewOf(zip, Math.max(0, zip.size - size), size);
  let at = tail.byteLength - END.size;
  while (tail.getUint32(at, true) !== END.signature) {
    at--;
  }
  const locator = at - LOCATOR_64.size;
  if (locator < 0 || tail.getUint32(locator, true) !== LOCATOR_64.signature) {
    return tail.getUint32(at + 16, true);
  }
  const end = await viewOf(zip, Number(tail.getBigUint64(locator + 8, true)), 56);
  return Number(end.getBigUint64(48, true));
}

async function textAt(zip: Blob, entry: DataView): Promise<string> {
  const offset = entry.getUint32(42, true);
  const header = await viewOf(zip, offset, LOCAL_HEADER_SIZE);
  const start =
    offset + header.byteLength + header.getUint16(26, true) + header.getUint16(28, true);
  const stored = zip.slice(start, start + Math.min(entry.getUint32(20, true), MOST_TEXT_BYTES));
  return entry.getUint16(10, true) === DEFLATED
    ? new Response(stored.stream().pipeThrough(new DecompressionStream("deflate-raw"))).text()
    : stored.text();
}

/** Of a very long list, it gives the start. It throws if the file has no list. */
export async function listZip(zip: Blob): Promise<Member[]> {
  const { buffer } = await viewOf(zip, await directoryStart(zip), MOST_LISTED_BYTES);
  const decoder = new TextDecoder();
  const members: Member[] = [];
  for (let at = 0; at + ENTRY.size <= buffer.byteLength;) {
    const entry = new DataView(buffer, at, ENTRY.size);
    if (entry.getUint32(0, true) !== ENTRY.signature) {
      break;
    }
    const nameEnd = at + ENTRY.size + entry.getUint16(28, true);
    const path = decoder.decode(buffer.slice(at + ENTRY.size, nameEnd)).replaceAll("\\", "/");
    members.push({ path, text: () => textAt(zip, entry) });
    at = nameEnd + entry.getUint16(30, true) + entry.getUint16(32, true);
  }
  return members;
}
