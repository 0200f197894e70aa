/** The machine's own files, as the module's file system. */
import * as fs from "node:fs";

import { fail, pathOfBytes, pathOfText } from "../runtime/file_system.js";
import type {
  BytePath,
  DirectoryEntry,
  FileStatus,
  FileSystem,
  OpenFile,
  OpenMode,
} from "../runtime/file_system.js";
import { diskFile, IS_WINDOWS, statusOf, typeOf } from "./disk_file.js";
import { modulePath, windowsPath } from "./windows_paths.js";

function onDisk(path: BytePath): Buffer | string {
  const bytes = Buffer.from(path, "latin1");
  return IS_WINDOWS ? (windowsPath(bytes.toString()) ?? fail("ENOENT")) : bytes;
}

/** Windows lacks the last four, and there they add nothing. */
function flagsOf(mode: OpenMode): number {
  const { constants } = fs;
  const access = mode.read ? constants.O_RDWR : constants.O_WRONLY;
  return (
    (mode.write ? access : constants.O_RDONLY) |
    (mode.create ? constants.O_CREAT : 0) |
    (mode.exclusive ? constants.O_EXCL : 0) |
    (mode.truncate ? constants.O_TRUNC : 0) |
    (mode.directory ? constants.O_DIRECTORY : 0) |
    (mode.follow ? 0 : constants.O_NOFOLLOW) |
    (mode.nonblocking ? constants.O_NONBLOCK : 0) |
    constants.O_NOCTTY
  );
}

/** Make one for each run. */
export class Disk implements FileSystem {
  /** WASI has no permissions, but a report must be no more open than the one that it replaces. */
  private permissions = 0o666;

  status(path: BytePath, follow: boolean): FileStatus {
    return statusOf((follow ? fs.statSync : fs.lstatSync)(onDisk(path), { bigint: true }));
  }

  list(path: BytePath): DirectoryEntry[] {
    const entries = fs.readdirSync(onDisk(path), { withFileTypes: true, encoding: "latin1" });
    return entries.map((entry) => ({ name: entry.name as BytePath, type: typeOf(entry) }));
  }

  open(path: BytePath, mode: OpenMode): OpenFile {
    if (IS_WINDOWS && !mode.create && (mode.directory || !mode.follow)) {
      const { type } = this.status(path, mode.follow);
      if (type === "link" || (mode.directory && type !== "directory")) {
        fail(mode.directory ? "ENOTDIR" : "ELOOP");
      }
    }
    return diskFile(fs.openSync(onDisk(path), flagsOf(mode), this.permissions));
  }

  readLink(path: BytePath): BytePath {
    const link = onDisk(path);
    const target = fs.readlinkSync(link, "buffer");
    return IS_WINDOWS
      ? pathOfText(modulePath(target.toString(), link.toString()))
      : pathOfBytes(target);
  }

  link(from: BytePath, to: BytePath): void {
    fs.linkSync(onDisk(from), onDisk(to));
  }

  rename(from: BytePath, to: BytePath): void {
    fs.renameSync(onDisk(from), onDisk(to));
  }

  unlink(path: BytePath): void {
    this.permissions &= fs.lstatSync(onDisk(path)).mode;
    fs.unlinkSync(onDisk(path));
  }
}
