/** What the user drops or chooses: a file, or a folder with all that is beneath it. */

export interface NamedFile {
  path: string;
  contents: Blob;
}

export interface Item {
  name: string;
  isFolder: boolean;
  /** Each path starts with the item's name. */
  files: NamedFile[];
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** Makes an item of each name that a path starts with. */
export function itemsOf(files: NamedFile[]): Item[] {
  const items = new Map<string, Item>();
  for (const file of files) {
    const name = file.path.split("/")[0] ?? "";
    const item = items.get(name) ?? { name, isFolder: name !== file.path, files: [] };
    items.set(name, item);
    item.files.push(file);
  }
  return [...items.values()];
}

export function chosenItems(files: Iterable<File>): Item[] {
  return itemsOf(
    Array.from(files, (file) => ({ path: file.webkitRelativePath || file.name, contents: file })),
  );
}
