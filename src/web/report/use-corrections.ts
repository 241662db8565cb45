import { useRef } from 'preact/hooks';
import { type Client, Failure } from '../api/client.ts';
import type { Report } from '../api/types.ts';
import { useLoad } from '../api/use-load.ts';
import { decode, readFile, routeOf, statusOf, writeFile } from '../files/read.ts';
import { useSession } from '../session.ts';
import { type Correction, correctionsIn, Unfit } from './corrections-text.ts';

const TRIES = 4;

async function settingsAt(client: Client, route: string, signal?: AbortSignal) {
  const { blob = new Blob(), etag } = await readFile(client, route, signal).catch((error) =>
    statusOf(error) === 404 ? { blob: undefined, etag: undefined } : Promise.reject(error),
  );
  const { text, encode } = (await decode(blob)) ?? {};
  if (text === undefined || !encode) throw new Unfit();
  return { text, encode, etag, size: blob.size };
}

/** The report.yaml that the report was made with. A first one goes to the top, where it holds for every folder. */
export function useCorrections({ coverage }: Report) {
  const { client, words } = useSession();
  const file = coverage.settings ?? 'materials/report.yaml';
  const path = file.replace(/^materials\//, '');
  const route = routeOf('/materials', path);
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  const { data } = useLoad(
    JSON.stringify([route, coverage.settings]),
    async (signal): Promise<{ all: Correction[]; size: number; etag?: string }> => {
      const { text, ...found } = await settingsAt(client, route, signal);
      return { ...found, all: correctionsIn(text) };
    },
    { when: ({ reset }) => reset },
  );

  /** If someone else saves the file meanwhile, the change is made again, to what they saved. */
  async function changeNow(edit: (text: string) => string, tries = TRIES): Promise<void> {
    try {
      const { text, encode, etag } = await settingsAt(client, route);
      await writeFile(client, route, encode(edit(text)), etag);
    } catch (error) {
      if (statusOf(error) === 412 && tries > 1) return changeNow(edit, tries - 1);
      if (!(error instanceof Unfit)) throw error;
      const { cannotCorrect, cannotCorrectHint } = words.report;
      throw new Failure({ type: '', title: '', status: 422, detail: cannotCorrect(file), remedy: cannotCorrectHint });
    }
  }

  function change(edit: (text: string) => string): Promise<void> {
    const changed = queue.current.then(() => changeNow(edit));
    queue.current = changed.catch(() => {});
    return changed;
  }

  return { file, entry: data?.etag && { path, size: data.size, modifiedAt: data.etag }, all: data?.all ?? [], change };
}
