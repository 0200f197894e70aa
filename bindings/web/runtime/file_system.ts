/** What the module needs of a file system. The page's is a FileTree, and Node's is the disk. */

/** A name or path with one character for each byte, since a file's name need not be UTF-8. */
export type BytePath = string & { readonly bytes: unique symbol };

export function pathOfBytes(bytes: Uint8Array): BytePath {
  let path = "";
  for (const byte of bytes) {
    path += String.fromCharCode(byte);
  }
  return path as BytePath;
}

export function pathOfText(text: string): BytePath {
  return pathOfBytes(new TextEncoder().encode(text));
}

export function bytesOfPath(path: BytePath): Uint8Array {
  return Uint8Array.from(path, (character) => character.charCodeAt(0));
}

/** A `stream` is a pipe or a socket. A `terminal` is the one kind of `device` that may be read. */
export type FileType = "file" | "directory" | "link" | "stream" | "device" | "terminal";

export interface FileStatus {
  type: FileType;
  /** With `inode`, this tells whether two names are one file. */
  device: bigint;
  inode: bigint;
  links: bigint;
  size: bigint;
  /** In nanoseconds, when the file last changed. */
  changed: bigint;
}

export interface DirectoryEntry {
  name: BytePath;
  type: FileType;
}

/** `position` is null for all but regular files. Both calls return the number of bytes moved. */
export interface OpenFile {
  status(): FileStatus;
  read(into: Uint8Array, position: number | null): number;
  write(from: Uint8Array, position: number | null): number;
  sync(): void;
  close(): void;
}

export interface OpenMode {
  read: boolean;
  write: boolean;
  create: boolean;
  exclusive: boolean;
  truncate: boolean;
  directory: boolean;
  follow: boolean;
  nonblocking: boolean;
}

/**
 * Paths are absolute, and may hold `.`, `..` and doubled slashes. To fail, a call throws an error
 * with a POSIX `code`, as node:fs does, and hats gets that in errno. Any other error ends the run.
 */
export interface FileSystem {
  status(path: BytePath, follow: boolean): FileStatus;
  list(path: BytePath): readonly DirectoryEntry[];
  open(path: BytePath, mode: OpenMode): OpenFile;
  readLink(path: BytePath): BytePath;
  link(from: BytePath, to: BytePath): void;
  rename(from: BytePath, to: BytePath): void;
  unlink(path: BytePath): void;
}

export function fail(code: string): never {
  throw Object.assign(new Error(code), { code });
}

/** Evidence could not be read. The run ends with exit code 2, so that no stage can misjudge it. */
export class UnreadableFile extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
