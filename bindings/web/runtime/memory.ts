/** The module's memory, and the layout of what WASI puts in it. */
import {
  bytesOfPath,
  pathOfBytes,
  type BytePath,
  type DirectoryEntry,
  type FileStatus,
} from "./file_system.js";
import { FILE_TYPES } from "./wasi_numbers.js";

const ENTRY_HEAD_SIZE = 24;

/** Keep no view that this returns: it is detached when the memory grows. */
export class Memory {
  constructor(private readonly memory: () => WebAssembly.Memory) {}

  get view(): DataView {
    return new DataView(this.memory().buffer);
  }

  bytes(pointer: number, length: number): Uint8Array {
    return new Uint8Array(this.memory().buffer, pointer, length);
  }

  path(pointer: number, length: number): BytePath {
    return pathOfBytes(this.bytes(pointer, length));
  }

  put32(pointer: number, value: number): void {
    this.view.setUint32(pointer, value, true);
  }

  put64(pointer: number, value: number | bigint): void {
    this.view.setBigUint64(pointer, BigInt(value), true);
  }

  /** Puts as much as fits, and returns how much that was. */
  putBytes(pointer: number, room: number, bytes: Uint8Array): number {
    const part = bytes.subarray(0, room);
    this.bytes(pointer, part.length).set(part);
    return part.length;
  }

  /** The buffers of a list of iovec structures. */
  buffers(pointer: number, count: number): Uint8Array[] {
    const { view } = this;
    const buffers = [];
    for (let at = pointer; at < pointer + 8 * count; at += 8) {
      buffers.push(this.bytes(view.getUint32(at, true), view.getUint32(at + 4, true)));
    }
    return buffers;
  }

  putStatus(pointer: number, { device, inode, type, links, size, changed }: FileStatus): void {
    [device, inode, FILE_TYPES[type], links, size, changed, changed, changed].forEach(
      (field, index) => {
        this.put64(pointer + 8 * index, field);
      },
    );
  }

  /** Puts as much of a dirent structure as fits. `next` is the cookie of the entry after it. */
  putEntry(pointer: number, room: number, { name, type }: DirectoryEntry, next: number): number {
    const entry = new Uint8Array(ENTRY_HEAD_SIZE + name.length);
    const head = new DataView(entry.buffer);
    head.setBigUint64(0, BigInt(next), true);
    head.setBigUint64(8, 1n, true); // hats reads no d_ino, and for 0 the C library would look it up
    head.setUint32(16, name.length, true);
    head.setUint8(20, FILE_TYPES[type]);
    entry.set(bytesOfPath(name), ENTRY_HEAD_SIZE);
    return this.putBytes(pointer, room, entry);
  }
}
