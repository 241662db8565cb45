// Finds the report.yaml that holds for a folder.

import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { Fatal } from '../../../base/errors.ts';
import { within } from '../../../base/paths.ts';
import { MATERIALS, pathOf } from '../materials.ts';
import type { Settings } from './settings.ts';

const NAMES = ['report.yaml', 'report.yml'];
const LARGEST = 1024 * 1024;

/** It teaches the report, and is never read as notes. */
export const isTeaching = (file: string): boolean => NAMES.includes(posix.basename(file)) || file.endsWith('.liquid');

/** The nearest one at or above the folder, relative to the home. */
export function settingsPath(home: string, folder: string): string | undefined {
  const path = NAMES.map((name) => pathOf(folder, name)).find((each) =>
    statSync(join(home, each), { throwIfNoEntry: false })?.isFile(),
  );
  return path ?? (folder === '.' ? undefined : settingsPath(home, posix.dirname(folder)));
}

type Read = (path: string) => Promise<Buffer>;

/** The text of report.yaml or of a template. `path` is relative to the home. */
async function textAt(home: string, path: string, read: Read): Promise<string> {
  const real = within(join(home, MATERIALS), join(home, path));
  if (!real) throw new Fatal(`${path} is outside ${MATERIALS}/. Put the file itself there.`);
  const size = statSync(real, { throwIfNoEntry: false })?.size ?? 0;
  if (size > LARGEST) throw new Fatal(`${path} is too large: the limit is 1 MiB.`);
  const { decode } = await import('../sources/files/decode.ts');
  const bytes = await read(path);
  try {
    return decode(bytes);
  } catch {
    throw new Fatal(`${path} is not text. Save it as plain text.`);
  }
}

/** The step of every file asks, so the last answer is kept while the text is the same. */
export class SettingsFiles {
  #last: { source: string; settings: Settings } | undefined;

  /** A step that passes its own `readFile` has the file as evidence. Throws Fatal if the file has a mistake. */
  async of(home: string, folder: string, read: Read = (path) => readFile(join(home, path))): Promise<Settings> {
    const path = settingsPath(home, folder);
    if (!path) return {};
    const source = await textAt(home, path, read);
    if (this.#last?.source !== source)
      this.#last = { source, settings: (await import('./settings.ts')).parseSettings(source, path) };
    return this.#last.settings;
  }
}

/** The team's own layout, if report.yaml names one. Its path is relative to report.yaml. */
export async function templateOf(
  home: string,
  folder: string,
  { template }: Settings,
  read: Read,
): Promise<{ path: string; text: string } | undefined> {
  if (!template) return undefined;
  const settings = settingsPath(home, folder) ?? '';
  const path = posix.join(posix.dirname(settings), template);
  if (
    within(join(home, MATERIALS), join(home, path)) &&
    statSync(join(home, path), { throwIfNoEntry: false })?.isFile()
  )
    return { path, text: await textAt(home, path, read) };
  const line =
    (await textAt(home, settings, read))
      .split('\n')
      .findIndex((text) => /\btemplate["']? *:/.test(text.split('#', 1)[0] ?? '')) + 1;
  throw new Fatal(
    `${settings}, line ${line}: template ${JSON.stringify(template)} is not a file within ${MATERIALS}/. Correct it, and retry the task.`,
  );
}
