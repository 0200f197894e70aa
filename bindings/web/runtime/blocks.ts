/** Reads files in large blocks and keeps the last few, because each read in a browser is slow. */
import { messageOf, UnreadableFile } from "./file_system.js";

export const BLOCK_SIZE = 1024 * 1024;
export const BLOCKS_KEPT = 8;

/** A file that is read in slices. */
export interface SlicedFile {
  /** From the root of its tree, such as `evidence/trail/key.json`. */
  path: string;
  size: number;
  /** Returns exactly `length` bytes, or throws. It is never asked for bytes past `size`. */
  read(offset: number, length: number): Uint8Array;
  /** Hears that what `read` returned will not be used again. */
  release?(bytes: Uint8Array): void;
}

interface Block {
  file: SlicedFile;
  start: number;
  bytes: Uint8Array;
}

function readExactly(file: SlicedFile, offset: number, length: number): Uint8Array {
  let cause = "it has become shorter or longer";
  try {
    const bytes = file.read(offset, length);
    if (bytes.length === length) {
      return bytes;
    }
  } catch (error) {
    cause = messageOf(error);
  }
  throw new UnreadableFile(`${JSON.stringify(file.path)}: cannot read: ${cause}`);
}

export class Blocks {
  /** The one used last comes first. */
  private readonly kept: Block[] = [];

  /** `onRead` hears of each read from a file itself. */
  constructor(private readonly onRead: (file: SlicedFile, length: number) => void) {}

  /** Fills `into`, unless the file ends first, and returns the number of bytes. */
  read(file: SlicedFile, into: Uint8Array, position: number): number {
    const length = Math.max(0, Math.min(into.length, file.size - position));
    for (let done = 0; done < length;) {
      const offset = (position + done) % BLOCK_SIZE;
      const part = this.block(file, position + done - offset).subarray(
        offset,
        offset + length - done,
      );
      into.set(part, done);
      done += part.length;
    }
    return length;
  }

  private block(file: SlicedFile, start: number): Uint8Array {
    const index = this.kept.findIndex((block) => block.file === file && block.start === start);
    let block = index >= 0 ? this.kept.splice(index, 1)[0] : undefined;
    if (block === undefined) {
      block = {
        file,
        start,
        bytes: readExactly(file, start, Math.min(BLOCK_SIZE, file.size - start)),
      };
      this.onRead(file, block.bytes.length);
    }
    this.kept.unshift(block);
    for (const dropped of this.kept.splice(BLOCKS_KEPT)) {
      dropped.file.release?.(dropped.bytes);
    }
    return block.bytes;
  }
}
