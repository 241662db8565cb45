// Evaluates pinned files. jiti has compiled them, and imports whatever is not pinned.
import { createRequire, isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { constants, runInThisContext } from 'node:vm';
import { jitiFor, type Pin } from './pin.ts';

interface Module {
  exports: { __JITI_ERROR__?: { filename: string; line: number; column: number; code: string; message: string } };
  /** Settles when its top level has run. */
  ready?: Promise<void>;
}

/** `provided` has the packages that a task file gets from the runner, installed or not. */
export function importerOf(
  home: string,
  pin: Pin,
  provided: Record<string, object>,
): (path: string) => Promise<unknown> {
  const modules = new Map<string, Module>();

  function evaluate(path: string, importers: readonly string[]): Module {
    const known = modules.get(path);
    if (known) return known;
    const { code, imports } = pin.files[path] as Pin['files'][string];
    const module: Module = { exports: {} };
    modules.set(path, module);
    const chain = [...importers, path];
    const nodeRequire = createRequire(path);
    let jiti: ReturnType<typeof jitiFor> | undefined;
    const unpinned = () => (jiti ??= jitiFor(home, path, { virtualModules: provided, tsconfigPaths: pin.aliased }));
    const atHand = (name: string): unknown => {
      if (Object.hasOwn(provided, name)) return { default: provided[name], ...provided[name], __esModule: true };
      return isBuiltin(name) ? nodeRequire(name) : undefined;
    };
    const pinned = (name: string): string | undefined => (Object.hasOwn(imports, name) ? imports[name] : undefined);
    const load = async (name: string): Promise<unknown> => {
      const target = pinned(name);
      return target ? exportsOf(target, chain) : (atHand(name) ?? unpinned().import(name));
    };
    const require = (name: string): unknown => {
      const target = pinned(name);
      const waits = !target || /\bawait jitiImport\(/.test(pin.files[target]?.code ?? '');
      return waits ? (atHand(name) ?? unpinned()(name)) : evaluate(target, chain).exports;
    };
    const kind = /\bawait\b/.test(code) ? 'async function' : 'function';
    try {
      const run = runInThisContext(
        `(${kind} (exports, require, module, __filename, __dirname, jitiImport, jitiESMResolve) { ${code}\n})`,
        { filename: path, importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER },
      );
      const resolve = (name: string): string => unpinned().esmResolve(name);
      module.ready = run.call(
        module.exports,
        module.exports,
        Object.assign(require, nodeRequire),
        module,
        path,
        dirname(path),
        load,
        resolve,
      );
      const slip = module.exports?.__JITI_ERROR__;
      if (slip) throw new SyntaxError(`${slip.code}: ${slip.message} ${slip.filename}:${slip.line}:${slip.column}`);
    } catch (error) {
      modules.delete(path);
      throw error;
    }
    return module;
  }

  async function exportsOf(path: string, importers: readonly string[] = []): Promise<unknown> {
    const module = evaluate(path, importers);
    // In a circle of imports, a file gets what the other has exported so far.
    if (!importers.includes(path)) await module.ready;
    return module.exports;
  }

  return exportsOf;
}
