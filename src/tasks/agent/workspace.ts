// The boundary for file tools: out/<id>/ to read and write, materials/ to read, and nothing else.
import { mkdir, readdir, readFile, realpath, stat, writeFile } from 'node:fs/promises';
import { join, posix, relative, resolve, sep } from 'node:path';
import { within } from '../../base/paths.ts';
import type { StepContext } from '../../steps/define/context.ts';
import { MATERIALS, MEMORY, RECORDS } from './places.ts';
import { Repository } from './repository/index.ts';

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
    /** Undefined if the repository has a materials/ of its own. */
    readonly materials: string | undefined,
    readonly repository: Repository | undefined,
  ) {}

  static async open(context: StepContext<unknown, unknown>, repo: string | undefined): Promise<Workspace> {
    const { home, id } = context;
    const folder = `out/${id}`;
    await mkdir(join(home, folder, RECORDS, 'outputs'), { recursive: true });
    const materials = await realpath(join(home, MATERIALS)).catch(() => join(home, MATERIALS));
    const root = await realpath(join(home, folder));
    const repository = await Repository.open(context, root, repo);
    return new Workspace(home, folder, root, repository?.facts.hasMaterials ? undefined : materials, repository);
  }

  /** The file of the model's notes. */
  get notes(): string {
    return this.repository?.facts.notes ?? MEMORY;
  }

  /** What is not the model's, at the top of the workspace. */
  private get reserved(): string[] {
    return [RECORDS, ...(this.materials ? [MATERIALS] : [])];
  }

  /** Throws, in words for the model, if the path leads out of reach. */
  async locate(path: string, purpose: 'read' | 'write' = 'read'): Promise<Place> {
    const given = nameIn(this.root, resolve(this.root, path));
    const fromHome = [this.materials && MATERIALS, this.folder].some(
      (start) => start && `${given}/`.startsWith(`${start}/`),
    );
    const wanted = resolve(fromHome ? this.home : this.root, given);
    const [own, material] =
      path.length > 4096 ? [] : [this.root, this.materials].map((root) => root && within(root, wanted));
    const real = own ?? material;
    if (!real) {
      throw new Error(`${path} is out of reach. Only the workspace and materials/ can be used, and links into them.`);
    }
    const name = own ? nameIn(this.root, real) : posix.join(MATERIALS, nameIn(this.materials ?? '', real));
    const parts = name.toLowerCase().split('/');
    const writable = !this.reserved.includes(parts[0] ?? '') && !(this.repository && parts.includes('.git'));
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

  /**
   * The sorted names of the regular files below a place, by default the workspace. Links are not followed, and in
   * a repository what git ignores is left out, unless the place is inside it.
   */
  async list(start: Pick<Place, 'name' | 'real'> = { name: '', real: this.root }): Promise<string[]> {
    const names: string[] = [];
    const folders = [start];
    const skipped = new Set([...this.reserved, ...((await this.repository?.ignored()) ?? [])]);
    for (const folder of folders) {
      for (const entry of await readdir(folder.real, { withFileTypes: true }).catch(() => [])) {
        const name = folder.name ? `${folder.name}/${entry.name}` : entry.name;
        if (skipped.has(name) || (this.repository && entry.name === '.git')) continue;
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
