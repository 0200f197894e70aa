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

async function filesBeneath(entry: FileSystemEntry, path: string): Promise<NamedFile[]> {
  if (entry.isFile) {
    const file = entry as FileSystemFileEntry;
    return [{ path, contents: await new Promise<File>(file.file.bind(file)) }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: NamedFile[][] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>(reader.readEntries.bind(reader));
    if (batch.length === 0) {
      return found.flat();
    }
    found.push(...(await Promise.all(batch.map((it) => filesBeneath(it, `${path}/${it.name}`)))));
  }
}

/** Call it within the drop event, after which the browser empties `transfer`. */
export function droppedItems(transfer: DataTransfer): Promise<Item[]> {
  const items = Array.from(transfer.items).flatMap((dropped) => {
    const entry = dropped.webkitGetAsEntry();
    if (entry?.isDirectory) {
      const { name } = entry;
      return [filesBeneath(entry, name).then((files) => ({ name, isFolder: true, files }))];
    }
    const file = dropped.getAsFile();
    return file === null ? [] : chosenItems([file]).map((item) => Promise.resolve(item));
  });
  return Promise.all(items);
}
