/** Runs hats.wasm, in the page's worker and in Node. Nothing here uses the DOM or node: modules. */
export type { SlicedFile } from "./blocks.js";
export { fileOfBytes, FileTree, type FileTreeOptions } from "./file_tree.js";
export { EXIT, type Ending, type Outputs, type Program, type Surroundings } from "./instance.js";
export { inputOf, outputTo } from "./memory_files.js";
export type { ShippedFiles } from "./own_files.js";
export type * from "./results.js";
export {
  captureCommand,
  LinesSession,
  parseJsonLines,
  runCommand,
  type Captured,
  type LinesAnswer,
} from "./run.js";
