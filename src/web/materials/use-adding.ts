import { useRef, useState } from 'preact/hooks';
import { Failure } from '../api/client.ts';
import { routeOf, statusOf, writeFile } from '../files/read.ts';
import { useSession } from '../session.ts';
import type { Incoming } from './dropped.ts';

const MOST_BYTES = 50 * 1024 * 1024;

/** What to do if the name is taken. */
export type IfTaken = 'ask' | 'replace' | 'rename';

/** With no `why`, its name is taken. */
export type Refused = Incoming & { why?: string };

/** Sends files to a folder of materials/, one by one. None replaces another unasked. */
export function useAdding(folder: string, onAdded: () => void) {
  const { client, words, announce } = useSession();
  const { materials } = words;
  const [progress, setProgress] = useState<string>();
  const [refused, setRefused] = useState<Refused[]>([]);
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  const dismiss = (files: Incoming[]): void => setRefused((all) => all.filter((one) => !files.includes(one)));

  async function put(path: string, blob: Blob, ifTaken: IfTaken): Promise<void> {
    for (let number = 1; ; number++) {
      const name = number === 1 ? path : path.replace(/(?<=[^/])(\.[a-z]\w*)?$/i, ` (${number})$1`);
      try {
        const route = routeOf('/materials', folder ? `${folder}/${name}` : name);
        return void (await writeFile(client, route, blob, ifTaken === 'replace' ? '*' : undefined));
      } catch (error) {
        if (statusOf(error) !== 412 || ifTaken !== 'rename') throw error;
      }
    }
  }

  async function refusalOf({ path, blob }: Incoming, ifTaken: IfTaken): Promise<Refused | undefined> {
    if (!blob || blob.size > MOST_BYTES) return { path, why: blob ? materials.tooLarge : materials.unreadable };
    try {
      return void (await put(path, blob, ifTaken));
    } catch (error) {
      if (statusOf(error) === 412 && ifTaken === 'ask') return { path, blob };
      return { path, why: (error instanceof Failure && error.problem?.detail) || words.daemon.gone };
    }
  }

  async function addNow(files: Incoming[], ifTaken: IfTaken): Promise<void> {
    let added = 0;
    for (const [index, file] of files.entries()) {
      setProgress(materials.adding(index, files.length));
      const refusal = await refusalOf(file, ifTaken);
      setRefused((all) => [...all.filter(({ path }) => path !== file.path), ...(refusal ? [refusal] : [])]);
      if (!refusal) added++;
    }
    setProgress(undefined);
    if (added === 0) return;
    announce(materials.added(added));
    onAdded();
  }

  function add(files: Incoming[], ifTaken: IfTaken = 'ask'): void {
    queue.current = queue.current.then(() => addNow(files, ifTaken));
  }

  return { add, put, progress, refused, dismiss };
}
