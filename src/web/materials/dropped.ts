export interface Incoming {
  /** Below the folder that it is added to. */
  path: string;
  /** Undefined if the browser could not open it. */
  blob?: Blob;
}

export const named = (files: Iterable<File>): Incoming[] => [...files].map((blob) => ({ path: blob.name, blob }));

async function below(entry: FileSystemEntry): Promise<Incoming[]> {
  const path = entry.fullPath.replace(/^\//, '');
  try {
    if (entry.isFile)
      return [{ path, blob: await new Promise((...ends) => (entry as FileSystemFileEntry).file(...ends)) }];
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const found: Incoming[] = [];
    // A folder's entries come a hundred at a time.
    for (;;) {
      const entries = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
      if (entries.length === 0) return found;
      for (const inner of entries) if (!inner.name.startsWith('.')) found.push(...(await below(inner)));
    }
  } catch {
    return [{ path }];
  }
}

/** The files of a drop, with those in its folders but for hidden ones. Call it while the event lasts. */
export async function dropped({ items }: DataTransfer): Promise<Incoming[]> {
  const found = [...items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? below(entry) : named(file ? [file] : []);
  });
  return (await Promise.all(found)).flat();
}
