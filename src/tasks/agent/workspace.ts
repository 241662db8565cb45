// The boundary for file tools: out/<id>/ to read and write, materials/ to read, and nothing else.
import { mkdir, readdir, readFile, realpath, stat, writeFile } from 'node:fs/promises';
import { join, posix, relative, resolve, sep } from 'node:path';
import { within } from '../../base/paths.ts';

/** The agent's records. The model may read them, and neither its tools nor its sandbox can change them. */
export const RECORDS = '.agent';
export const TRAJECTORY = `${RECORDS}/trajectory.jsonl`;
export const MEMORY = 'MEMORY.md';
export const MATERIALS = 'materials';
export const LARGEST_FILE = 50 * 1024 * 1024;

/** `name` is how the model refers to it, and `real` is where it is, with no link left in the path. */
export type Place = { name: string; real: string; writable: boolean };

const nameIn = (root: string, path: string): string => relative(root, path).replaceAll(sep, '/');

export class Workspace {
  private constructor(
    private readonly home: string,
    /** Relative to the home. */
    readonly folder: string,
    readonly root: string,
    readonly materials: string,
  ) {}

  static async open(home: string, id: string): Promise<Workspace> {
    const folder = `out/${id}`;
    await mkdir(join(home, folder, RECORDS, 'outputs'), { recursive: true });
    const materials = await realpath(join(home, MATERIALS)).catch(() => join(home, MATERIALS));
    return new Workspace(home, folder, await realpath(join(home, folder)), materials);
  }

  /** Throws, in words for the model, if the path leads out of reach. */
  async locate(path: string, purpose: 'read' | 'write' = 'read'): Promise<Place> {
    const given = nameIn(this.root, resolve(this.root, path));
    const fromHome = [MATERIALS, this.folder].some((start) => `${given}/`.startsWith(`${start}/`));
    const wanted = resolve(fromHome ? this.home : this.root, given);
    const [own, material] = path.length > 4096 ? [] : [this.root, this.materials].map((root) => within(root, wanted));
    const real = own ?? material;
    if (!real) {
      throw new Error(`${path} is out of reach. Only the workspace and materials/ can be used, and links into them.`);
    }
    const name = own ? nameIn(this.root, real) : posix.join(MATERIALS, nameIn(this.materials, real));
    const writable = ![RECORDS, MATERIALS].includes(name.toLowerCase().split('/')[0] ?? '');
    if (purpose === 'write' && !writable) throw new Error(`${name} is read-only. Write elsewhere in the workspace.`);
    return { name, real, writable };
  }

  /** Undefined if there is no such file. A pipe or a device is refused, since reading it might never end. */
  async read({ name, real }: Place): Promise<Buffer | undefined> {
    const found = await stat(real).catch(() => undefined);
    if (!found) return undefined;
    if (!found.isFile()) throw new Error(`${name || '.'} is not a file. List a folder with glob.`);
    if (found.size > LARGEST_FILE) throw new Error(`${name} is over 50 MiB. Take a part of it with shell.`);
    return readFile(real);
  }

  async readText(path: string): Promise<string> {
    const bytes = await this.read(await this.locate(path));
    if (!bytes) throw new Error(`${path} does not exist. See what does with glob.`);
    const marked = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
    if (!marked && bytes.subarray(0, 8192).includes(0)) throw new Error(`${path} is not text (${bytes.length} bytes).`);
    return new TextDecoder(marked).decode(bytes);
  }

  /** The sorted names of the regular files below a place, by default the workspace. Links are not followed. */
  async list(start: Pick<Place, 'name' | 'real'> = { name: '', real: this.root }): Promise<string[]> {
    const names: string[] = [];
    const folders = [start];
    for (const folder of folders) {
      for (const entry of await readdir(folder.real, { withFileTypes: true }).catch(() => [])) {
        const name = folder.name ? `${folder.name}/${entry.name}` : entry.name;
        if (name === RECORDS || name === MATERIALS) continue;
        if (entry.isFile()) names.push(name);
        else if (entry.isDirectory()) folders.push({ name, real: join(folder.real, entry.name) });
      }
    }
    return names.sort();
  }

  async saveOutput(label: string, text: string): Promise<string> {
    const name = `${RECORDS}/outputs/${label}.txt`;
    await writeFile(join(this.root, name), text, { flush: true });
    return name;
  }
}
