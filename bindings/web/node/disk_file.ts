/** Files that the operating system has open: on the disk, or the standard streams. */
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isatty } from "node:tty";

import type { FileStatus, FileType, OpenFile } from "../runtime/file_system.js";

export const IS_WINDOWS = process.platform === "win32";

const PAUSE_MS = 1;
const neverSignalled = new Int32Array(new SharedArrayBuffer(4));

export function typeOf(entry: fs.BigIntStats | fs.Dirent): FileType {
  if (entry.isFile()) {
    return "file";
  }
  if (entry.isDirectory()) {
    return "directory";
  }
  if (entry.isSymbolicLink()) {
    return "link";
  }
  return entry.isCharacterDevice() || entry.isBlockDevice() ? "device" : "stream";
}

export function statusOf(stats: fs.BigIntStats): FileStatus {
  const { dev: device, ino: inode, nlink: links, size, ctimeNs: changed } = stats;
  return { type: typeOf(stats), device, inode, links, size, changed };
}

/** A pipe may be non-blocking, and Node has no way to wait for it but to try again. */
function patiently(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EOF") {
        return 0; // how Windows ends a pipe
      }
      if (code !== "EAGAIN") {
        throw error;
      }
      Atomics.wait(neverSignalled, 0, 0, PAUSE_MS);
    }
  }
}

/** Takes over `fd`. */
export function diskFile(fd: number): OpenFile {
  return {
    status() {
      const status = statusOf(fs.fstatSync(fd, { bigint: true }));
      return status.type === "device" && isatty(fd) ? { ...status, type: "terminal" } : status;
    },
    read: (into, position) => patiently(() => fs.readSync(fd, into, 0, into.length, position)),
    write: (from, position) => patiently(() => fs.writeSync(fd, from, 0, from.length, position)),
    sync() {
      if (!(IS_WINDOWS && fs.fstatSync(fd).isDirectory())) {
        fs.fsyncSync(fd);
      }
    },
    close() {
      fs.closeSync(fd);
    },
  };
}

/** It stays open when the module closes it, so that its number never goes to another file. */
export function standardStream(fd: 0 | 1 | 2): OpenFile {
  return { ...diskFile(fd), close: () => undefined };
}

/** A file without a name, which is gone however the process ends. */
export function scratchOnDisk(): OpenFile {
  const path = join(tmpdir(), `hats-${randomUUID()}`);
  const file = diskFile(fs.openSync(path, "wx+", 0o600));
  fs.unlinkSync(path);
  return file;
}
