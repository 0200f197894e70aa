/** A read-only file system that is made from a list of files. It has no links. */
import { Blocks, type SlicedFile } from "./blocks.js";
import { fail, pathOfText } from "./file_system.js";
import type {
  BytePath,
  DirectoryEntry,
  FileStatus,
  FileSystem,
  OpenFile,
  OpenMode,
} from "./file_system.js";
import { fileOf, newStatus } from "./memory_files.js";

interface Directory {
  status: FileStatus;
  parent?: Directory;
  children: Map<string, Directory | File>;
}

interface File {
  status: FileStatus;
  contents: SlicedFile;
}

export interface FileTreeOptions {
  /** Directories to make even if no file lies in them. */
  directories?: Iterable<string>;
  /** Called after each slice. Bytes that are read again count only up to their file's size. */
  onProgress?: (bytesRead: number, bytesInAll: number) => void;
}

export function fileOfBytes(path: string, bytes: Uint8Array): SlicedFile {
  return {
    path,
    size: bytes.length,
    read: (offset, length) => bytes.subarray(offset, offset + length),
  };
}

function namesIn(path: string): string[] {
  const names = pathOfText(path)
    .split("/")
    .filter((name) => name !== "");
  if (names.some((name) => name === "." || name === ".." || name.includes("\0"))) {
    throw new Error(`${JSON.stringify(path)} cannot be the name of a file`);
  }
  return names;
}

function refuseTwin(path: string): never {
  throw new Error(`${JSON.stringify(path)} is given twice, or as both a file and a folder`);
}

export class FileTree implements FileSystem {
  private readonly root: Directory = { status: newStatus("directory"), children: new Map() };
  private readonly blocks: Blocks;

  /** Throws if two files have one path, since one of them would go unchecked. */
  constructor(files: Iterable<SlicedFile>, { directories = [], onProgress }: FileTreeOptions = {}) {
    const unread = new Map<SlicedFile, number>();
    let bytesInAll = 0;
    let bytesRead = 0;
    for (const path of directories) {
      this.makeDirectory(namesIn(path), path);
    }
    for (const file of files) {
      this.add(file);
      bytesInAll += file.size;
    }
    this.blocks = new Blocks((file, length) => {
      const left = unread.get(file) ?? file.size;
      unread.set(file, Math.max(0, left - length));
      bytesRead += Math.min(left, length);
      onProgress?.(bytesRead, bytesInAll);
    });
  }

  private makeDirectory(names: string[], path: string): Directory {
    let directory = this.root;
    for (const name of names) {
      const child = directory.children.get(name) ?? {
        status: newStatus("directory"),
        parent: directory,
        children: new Map(),
      };
      directory.children.set(name, child);
      directory = "children" in child ? child : refuseTwin(path);
    }
    return directory;
  }

  private add(contents: SlicedFile): void {
    const names = namesIn(contents.path);
    const name = names.pop();
    const { children } = this.makeDirectory(names, contents.path);
    if (name === undefined || children.has(name)) {
      refuseTwin(contents.path);
    }
    children.set(name, { status: newStatus("file", contents.size), contents });
  }

  private find(path: BytePath): Directory | File {
    let node: Directory | File = this.root;
    for (const name of path.split("/")) {
      if (!("children" in node)) {
        fail("ENOTDIR");
      }
      if (name === "..") {
        node = node.parent ?? node;
      } else if (name !== "" && name !== ".") {
        node = node.children.get(name) ?? fail("ENOENT");
      }
    }
    return node;
  }

  status(path: BytePath): FileStatus {
    return this.find(path).status;
  }

  list(path: BytePath): DirectoryEntry[] {
    const node = this.find(path);
    const children = "children" in node ? node.children : fail("ENOTDIR");
    return Array.from(children, ([name, child]) => ({
      name: name as BytePath,
      type: child.status.type,
    }));
  }

  open(path: BytePath, mode: OpenMode): OpenFile {
    if (mode.write || mode.create || mode.truncate) {
      fail("EROFS");
    }
    const node = this.find(path);
    if ("children" in node) {
      return fileOf(node.status, { read: () => fail("EISDIR") });
    }
    if (mode.directory) {
      fail("ENOTDIR");
    }
    return fileOf(node.status, {
      read: (into, position) => this.blocks.read(node.contents, into, position ?? 0),
    });
  }

  readLink(path: BytePath): never {
    this.find(path);
    fail("EINVAL");
  }

  link(): never {
    fail("EROFS");
  }

  rename(): never {
    fail("EROFS");
  }

  unlink(path: BytePath): void {
    this.find(path);
    fail("EROFS");
  }
}
