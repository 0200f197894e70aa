/** The tree at /.hats: the pipelines that ship with hats, and its scratch files. */
import type { BytePath, OpenFile, OpenMode } from "./file_system.js";
import { fileOfBytes, FileTree } from "./file_tree.js";

export const OWN_ROOT = "/.hats";
export const SCRATCH_DIRECTORY = `${OWN_ROOT}/tmp`;

/** The text of each shipped file, by a path such as `share/hats/conf/default.yaml`. */
export type ShippedFiles = Readonly<Record<string, string>>;

function isScratch(path: BytePath): boolean {
  return path.startsWith("/tmp/");
}

/** hats unlinks a scratch file as soon as it has made it, so here it never gets its name. */
export class OwnFiles extends FileTree {
  constructor(
    shipped: ShippedFiles,
    private readonly newScratch: () => OpenFile,
  ) {
    const files = Object.entries(shipped).map(([path, text]) =>
      fileOfBytes(path, new TextEncoder().encode(text)),
    );
    super(files, { directories: ["tmp"] });
  }

  override open(path: BytePath, mode: OpenMode): OpenFile {
    return isScratch(path) && mode.exclusive ? this.newScratch() : super.open(path, mode);
  }

  override unlink(path: BytePath): void {
    if (!isScratch(path)) {
      super.unlink(path);
    }
  }
}
