/** Lists what was dropped, folders included. */
import { chosenItems, type Item, type NamedFile } from "./item.js";

/** Chrome lets a page from file:// list a folder only by its handle. Other browsers have none. */
type Handle =
  FileSystemFileHandle | { kind: "directory"; name: string; values(): AsyncIterable<Handle> };

type Dropped = DataTransferItem & { getAsFileSystemHandle?(): Promise<Handle> };

async function filesOfHandle(handle: Handle, path: string): Promise<NamedFile[]> {
  if (handle.kind === "file") {
    return [{ path, contents: await handle.getFile() }];
  }
  const children: Handle[] = [];
  for await (const child of handle.values()) {
    children.push(child);
  }
  return (await Promise.all(children.map((it) => filesOfHandle(it, `${path}/${it.name}`)))).flat();
}

async function filesOfEntry(entry: FileSystemEntry, path: string): Promise<NamedFile[]> {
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
    found.push(...(await Promise.all(batch.map((it) => filesOfEntry(it, `${path}/${it.name}`)))));
  }
}

/** Call it within the drop event, after which the browser empties `transfer`. */
export async function droppedItems(transfer: DataTransfer): Promise<Item[]> {
  const items = Array.from(transfer.items, async (dropped: Dropped) => {
    const entry = dropped.webkitGetAsEntry();
    if (!entry?.isDirectory) {
      const file = dropped.getAsFile();
      return chosenItems(file === null ? [] : [file]);
    }
    const { name } = entry;
    const handle = await dropped.getAsFileSystemHandle?.();
    const files = await (handle ? filesOfHandle(handle, name) : filesOfEntry(entry, name));
    return [{ name, isFolder: true, files }];
  });
  return (await Promise.all(items)).flat();
}
