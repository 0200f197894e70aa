/** Open files that are on no disk: scratch files, and the two ends of a run. */
import { fail, type FileStatus, type FileType, type OpenFile } from "./file_system.js";

/** No disk has this number. */
const MEMORY_DEVICE = 2n ** 64n - 1n;
const PAGE_SIZE = 64 * 1024;

let lastInode = 0n;

/** The status of a file that is the same as no other. */
export function newStatus(type: FileType, size = 0): FileStatus {
  lastInode++;
  return {
    type,
    device: MEMORY_DEVICE,
    inode: lastInode,
    links: 1n,
    size: BigInt(size),
    changed: 0n,
  };
}

/** A file that can do only what `calls` says. */
export function fileOf(status: FileStatus, calls: Partial<OpenFile>): OpenFile {
  return {
    status: () => status,
    read: () => fail("EBADF"),
    write: () => fail("EBADF"),
    sync: () => undefined,
    close: () => undefined,
    ...calls,
  };
}

/** A pipe that gives these bytes. */
export function inputOf(bytes: Uint8Array): OpenFile {
  let rest = bytes;
  return fileOf(newStatus("stream"), {
    read(into) {
      const part = rest.subarray(0, into.length);
      into.set(part);
      rest = rest.subarray(part.length);
      return part.length;
    },
  });
}

/** A pipe that hands on what is written. `take` may keep the bytes. */
export function outputTo(take: (bytes: Uint8Array<ArrayBuffer>) => void): OpenFile {
  return fileOf(newStatus("stream"), {
    write(from) {
      take(from.slice());
      return from.length;
    },
  });
}

/** A file without a name. It is kept in pages, so that growing it copies nothing. */
export function scratchInMemory(): OpenFile {
  const status = { ...newStatus("file"), links: 0n };
  const pages: (Uint8Array | undefined)[] = [];

  function eachPart(
    bytes: Uint8Array,
    position: number,
    copy: (kept: Uint8Array, given: Uint8Array) => void,
  ): number {
    for (let done = 0; done < bytes.length;) {
      const page = (pages[Math.floor((position + done) / PAGE_SIZE)] ??= new Uint8Array(PAGE_SIZE));
      const start = (position + done) % PAGE_SIZE;
      const kept = page.subarray(start, start + bytes.length - done);
      copy(kept, bytes.subarray(done, done + kept.length));
      done += kept.length;
    }
    return bytes.length;
  }

  return fileOf(status, {
    read(into, position) {
      const start = position ?? 0;
      const wanted = into.subarray(0, Math.max(0, Number(status.size) - start));
      return eachPart(wanted, start, (kept, given) => {
        given.set(kept);
      });
    },
    write(from, position) {
      const start = position ?? 0;
      status.size = BigInt(Math.max(Number(status.size), start + from.length));
      return eachPart(from, start, (kept, given) => {
        kept.set(given);
      });
    },
  });
}
