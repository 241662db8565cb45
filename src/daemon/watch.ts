// Notices a saved task file or config. It looks rather than listens, which also works on mounts that send no events.

import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_FILE } from './config.ts';
import { ENV_FILE } from './environment.ts';

const EVERY = 200;
const SOURCE = /^[^.].*\.([cm]?[jt]s|ya?ml)$/i;

function sourcesBelow(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (!entry.isDirectory()) return SOURCE.test(entry.name) ? join(folder, entry.name) : [];
    return entry.name === 'node_modules' || entry.name.startsWith('.') ? [] : sourcesBelow(join(folder, entry.name));
  });
}

function orNothing<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export class SavedFiles {
  readonly #stamps = new Map<string, string | undefined>();
  #loadedAt = Date.now();

  /** Make it before the first load, so that a save during that is seen. */
  constructor(private readonly home: string) {
    this.#changed([]);
  }

  /** Calls `saved` once the files have changed and then kept still. `imported` names the task files' imports. */
  watch(imported: () => string[], saved: () => void): () => void {
    let moving = false;
    const timer = setInterval(() => {
      const changed = this.#changed(imported());
      if (moving && !changed) {
        this.#loadedAt = Date.now();
        saved();
      }
      moving = changed;
    }, EVERY);
    return () => clearInterval(timer);
  }

  #changed(imported: string[]): boolean {
    const own = [
      ...[CONFIG_FILE, ENV_FILE].map((name) => join(this.home, name)),
      ...(orNothing(() => sourcesBelow(join(this.home, 'tasks'))) ?? []),
    ];
    let changed = false;
    for (const path of new Set([...own, ...imported, ...this.#stamps.keys()])) {
      const stat = orNothing(() => statSync(path));
      const stamp = stat && `${stat.ino} ${stat.size} ${stat.mtimeMs}`;
      // An import that the last load has brought to light has changed only if it was saved since that began.
      if (this.#stamps.has(path) || own.includes(path)) changed ||= this.#stamps.get(path) !== stamp;
      else changed ||= (stat?.ctimeMs ?? 0) >= this.#loadedAt;
      this.#stamps.set(path, stamp);
    }
    return changed;
  }
}
