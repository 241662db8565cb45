// A Disk in memory on which any one call can fail, or be the last before the process or the machine dies.
import { basename, dirname } from 'node:path';
import { SimulatedFile, SimulatedFolder, seeded } from './simulated-files.js';

export const HOME = '/simulated';

/** `kill` keeps the page cache; `blackout` loses all that was not synced; `power` loses some of it. */
export const CRASHES = ['kill', 'blackout', 'power'];
/** `EIO+kill` kills at the call after the one that failed, and `full` is an ENOSPC that lasts for a dozen writes. */
export const ERRORS = ['EIO', 'full', 'short', 'EIO+kill'];

const NEEDS_ROOM = new Set(['mkdir', 'open', 'write', 'writeAt', 'sync', 'rename']);
const failure = (code, path = '') => Object.assign(new Error(`${code}: simulated ${path}`), { code });

export class Machine {
  #root = new SimulatedFolder();
  #ticks = 0;
  #end = () => {};

  constructor(seed = 1) {
    this.random = seeded(seed);
    this.#root.change([basename(HOME), new SimulatedFolder()]);
    this.#root.beginSync()(true);
  }

  find(path) {
    return path.split('/').reduce((node, name) => (name ? node?.names?.get(name) : node), this.#root);
  }

  text(path) {
    return this.find(`${HOME}/${path}`)?.bytes.toString();
  }

  /** Every file below the home. */
  paths(folder = '') {
    const below = ([name, node]) => (node.kind === 'file' ? folder + name : this.paths(`${folder + name}/`));
    return [...this.find(`${HOME}/${folder}`).names].flatMap(below).sort();
  }

  /** A person's edit, which is on the disk at once. With no text, it deletes the file. */
  edit(path, text) {
    const names = `${HOME}/${path}`.split('/').slice(1);
    names.reduce((folder, name, depth) => {
      let node = folder.names.get(name) ?? new SimulatedFolder();
      if (depth === names.length - 1) {
        node = text === undefined ? undefined : this.#touch(new SimulatedFile());
        node?.write(Buffer.from(text), 0);
        node?.beginSync()(true);
      }
      folder.change([name, node]);
      folder.beginSync()(true);
      return node;
    }, this.#root);
  }

  /** Ends the running process in one of the ways of CRASHES. */
  crash(kind) {
    this.#end();
    if (kind !== 'kill') this.#root.cutPower(() => kind === 'power' && this.random() < 0.5, this.random);
  }

  /** The disk as a new process sees it. Its call number `at`, from 1, meets the fault `kind`. With `of`, only such calls count. */
  boot({ at, of, kind } = {}) {
    this.#end();
    const run = { calls: [], dead: false, open: new Map() };
    run.died = new Promise((resolve) => {
      this.#end = () => {
        if (run.dead) return;
        run.dead = true;
        run.onDeath?.();
        resolve();
      };
    });
    let full = 0;
    let past = -at;
    /** Counts a call, and gives the code that it fails with, if any. */
    const meet = (method, path) => {
      if (run.dead) return 'EDEAD';
      const call = `${method} ${String(path).replace(/(?<=-tmp-)[\w-]+|(?<=\.json\.)\d+/g, '*')}`;
      run.calls.push(call);
      if (past >= 0 || call === (of ?? call)) past++;
      if (past === 0 && CRASHES.includes(kind)) this.crash(kind);
      if (past === 1 && kind === 'EIO+kill') this.crash('kill');
      if (run.dead) return 'EDEAD';
      if (past === 0 && kind === 'full') full = 12;
      if (NEEDS_ROOM.has(method) && full-- > 0) return 'ENOSPC';
      if (past === 0 && kind !== 'full') return kind === 'short' ? 'short' : 'EIO';
    };
    run.disk = this.#diskOf(run, meet);
    return run;
  }

  #touch(node) {
    node.ino ??= ++this.#ticks;
    node.changed = ++this.#ticks;
    return node;
  }

  #need(path, kind) {
    const node = this.find(path);
    if (!node) throw failure('ENOENT', path);
    if (kind && node.kind !== kind) throw failure(kind === 'file' ? 'EISDIR' : 'ENOTDIR', path);
    return node;
  }

  #make(path, node) {
    if (this.find(path)) throw failure('EEXIST', path);
    this.#need(dirname(path), 'folder').change([basename(path), this.#touch(node)]);
    return node;
  }

  #diskOf(run, meet) {
    const call =
      (method, act) =>
      (target, ...rest) => {
        const code = meet(method, run.open.get(target)?.path ?? target);
        if (method === 'close') act(target);
        if (code && code !== 'short') throw failure(code, target);
        return act(target, ...rest);
      };
    const write = (method) => (fd, given, position) => {
      const { file, path } = run.open.get(fd);
      const code = meet(method, path);
      // A write that fails may have done part of its work.
      const bytes = code ? given.subarray(0, Math.ceil(given.length / 2)) : given;
      if (code !== 'EDEAD') this.#touch(file).write(bytes, position ?? file.bytes.length);
      if (code && code !== 'short') throw failure(code, path);
      return bytes.length;
    };
    const sync = async (method, path, node) => {
      const code = meet(method, path);
      if (run.dead) throw failure('EDEAD', path);
      const finish = node().beginSync();
      await new Promise(setImmediate);
      if (run.dead) throw failure('EDEAD', path);
      finish(!code || code === 'short');
      if (code && code !== 'short') throw failure(code, path);
    };
    const disk = {
      stat: call('stat', (path) => {
        const { kind, bytes, changed = 0, ino = 0 } = this.find(path) ?? {};
        return kind && { kind, size: bytes?.length ?? 0, mtimeMs: changed, ctimeMs: changed, ino };
      }),
      list: call('list', (path) => [...this.#need(path, 'folder').names].map(([name, { kind }]) => ({ name, kind }))),
      readSync: call('read', (path, from) => Buffer.from(this.#need(path, 'file').bytes).subarray(from)),
      read: async (path) => disk.readSync(path),
      async *chunks(path) {
        yield disk.readSync(path);
      },
      mkdir: call('mkdir', (path) => void this.#make(path, new SimulatedFolder())),
      open: call('open', (path, flags) => {
        const make = flags === 'wx' || (flags === 'a' && !this.find(path));
        const file = make ? this.#make(path, new SimulatedFile()) : this.#need(path, 'file');
        run.open.set(++this.#ticks, { file, path });
        return this.#ticks;
      }),
      write: write('write'),
      writeAt: write('writeAt'),
      truncate: call('truncate', (fd, size) => this.#touch(run.open.get(fd).file).truncate(size)),
      sync: (fd) => sync('sync', run.open.get(fd).path, () => run.open.get(fd).file),
      close: call('close', (fd) => void run.open.delete(fd)),
      syncFolder: (path) => sync('syncFolder', path, () => this.#need(path, 'folder')),
      rename: call('rename', (from, to) => {
        if (dirname(from) !== dirname(to)) throw failure('EXDEV', to);
        if (this.find(to)?.names?.size) throw failure('ENOTEMPTY', to);
        this.#need(dirname(to)).change([basename(from)], [basename(to), this.#need(from)]);
      }),
      remove(path) {
        for (const name of [...(machine.find(path)?.names?.keys() ?? [])]) disk.remove(`${path}/${name}`);
        call('remove', () => machine.find(path) && machine.find(dirname(path)).change([basename(path)]))(path);
      },
      /** The calls that write-file-atomic makes, so that each of them can fail. */
      replace(path, text) {
        const temporary = `${path}.${run.calls.length}`;
        const bytes = Buffer.from(text);
        let fd;
        try {
          fd = disk.open(temporary, 'wx');
          for (let done = 0; done < bytes.length; ) done += disk.write(fd, bytes.subarray(done));
          disk.rename(temporary, path);
        } catch (error) {
          disk.remove(temporary);
          throw error;
        } finally {
          run.open.delete(fd);
        }
      },
    };
    const machine = this;
    return disk;
  }
}
