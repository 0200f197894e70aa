/** The files that one instance of the module has open. */
import { fail, pathOfText } from "./file_system.js";
import type { BytePath, DirectoryEntry, FileSystem, FileType, OpenFile } from "./file_system.js";
import { fileOf, newStatus } from "./memory_files.js";

export interface Place {
  files: FileSystem;
  path: BytePath;
}

export interface Descriptor {
  file: OpenFile;
  type: FileType;
  /** Null where the file keeps its own: a pipe, or a standard stream that others share. */
  position: number | null;
  /** Where it was opened. A standard stream has none. */
  place?: Place;
  /** For the root of a file system, the name by which the module knows it. */
  mountPoint?: BytePath;
  /** A directory's entries, as they were when its listing began. */
  entries?: readonly DirectoryEntry[];
}

export class Descriptors {
  private readonly open: (Descriptor | undefined)[] = [];

  constructor(standardStreams: readonly OpenFile[], mounts: Record<string, FileSystem>) {
    for (const file of standardStreams) {
      this.add({ file, type: file.status().type, position: null });
    }
    for (const [mountPoint, files] of Object.entries(mounts)) {
      this.add({
        file: fileOf(newStatus("directory"), {}),
        type: "directory",
        position: null,
        place: { files, path: pathOfText("") },
        mountPoint: pathOfText(mountPoint),
      });
    }
  }

  /** Takes the lowest free number, as POSIX does. */
  add(descriptor: Descriptor): number {
    const free = this.open.indexOf(undefined);
    const fd = free >= 0 ? free : this.open.length;
    this.open[fd] = descriptor;
    return fd;
  }

  get(fd: number): Descriptor {
    return this.open[fd] ?? fail("EBADF");
  }

  /** The place that `path` names in the directory `fd`. */
  beneath(fd: number, path: BytePath): Place {
    const { type, place } = this.get(fd);
    if (type !== "directory" || place === undefined) {
      fail("ENOTDIR");
    }
    return {
      files: place.files,
      path: (path === "" ? fail("ENOENT") : `${place.path}/${path}`) as BytePath,
    };
  }

  close(fd: number): void {
    const { file } = this.get(fd);
    this.open[fd] = undefined;
    file.close();
  }

  renumber(fd: number, to: number): void {
    const descriptor = this.get(fd);
    if (fd !== to) {
      this.close(to);
      this.open[to] = descriptor;
      this.open[fd] = undefined;
    }
  }

  closeAll(): void {
    for (const descriptor of this.open.splice(0)) {
      descriptor?.file.close();
    }
  }
}
