import { useEffect, useRef, useState } from 'preact/hooks';
import { useSession } from '../session.ts';
import { Failure } from './client.ts';
import type { Changes } from './types.ts';

export interface Loaded<Data> {
  data?: Data;
  error?: unknown;
  /** The data is still that of the key before. */
  outdated?: boolean;
}

export interface Reloading {
  /** Which changes call for another load. By default, only a failed load is repeated. */
  when?: (changes: Changes) => boolean;
  /** Milliseconds, for what the stream doesn't tell of. */
  every?: number;
  /** It is loaded again when this changes. */
  at?: string;
}

const SHORTEST_REST = 200;
const AFTER_FAILURE = 3000;

export const anyTask: Reloading = { when: () => true };
export const theTask = (id: string): Reloading => ({
  when: ({ reset, tasks, removed }) => reset || removed.includes(id) || tasks.some((task) => task.id === id),
});

/** Loads for each `key`, and again on changes. What was loaded stays up meanwhile, and while the daemon is gone. */
export function useLoad<Data>(
  key: string,
  load: (signal: AbortSignal) => Promise<Data>,
  reloading: Reloading = {},
): Loaded<Data> {
  const { feed, words } = useSession();
  const [state, setState] = useState<Loaded<Data> & { key?: string }>({});
  const latest = useRef({ load, reloading });
  latest.current = { load, reloading };

  useEffect(() => {
    const left = new AbortController();
    let [wanted, busy, failed] = [false, false, false];
    let retry: ReturnType<typeof setTimeout> | undefined;

    async function once(): Promise<void> {
      try {
        const data = await latest.current.load(left.signal);
        failed = false;
        if (!left.signal.aborted) setState({ key, data });
      } catch (error) {
        if (left.signal.aborted) return;
        failed = true;
        const passing = error instanceof Failure && (error.problem?.status ?? 500) >= 500;
        setState((before) => ({ key, error, data: passing && before.key === key ? before.data : undefined }));
        if (passing) retry = setTimeout(want, AFTER_FAILURE);
      }
    }

    async function want(): Promise<void> {
      wanted = true;
      if (busy) return;
      busy = true;
      while (wanted && !left.signal.aborted) {
        wanted = false;
        clearTimeout(retry);
        const began = performance.now();
        await once();
        // Resting in proportion keeps a watched task of any size from taking the daemon's time from its steps.
        const rest = Math.min(Math.max(SHORTEST_REST, 4 * (performance.now() - began)), 5000);
        await new Promise((resolve) => setTimeout(resolve, rest));
      }
      busy = false;
    }

    void want();
    const unsubscribe = feed.subscribe((changes) => {
      if (latest.current.reloading.when?.(changes) || (failed && changes.reset)) void want();
    });
    const { every } = latest.current.reloading;
    const timer = every && setInterval(() => document.hidden || want(), every);
    return () => {
      left.abort();
      unsubscribe();
      clearInterval(timer);
      clearTimeout(retry);
    };
  }, [key, feed, words, reloading.at]);

  return state.key === key ? state : { data: state.data, outdated: true };
}

export interface Paged<Page> extends Loaded<Page> {
  number: number;
  back?: () => void;
  on?: () => void;
}

/** The cursors that led to a list's page are kept in the browser's history, where Back and a reload find them. */
const cursorsOf = (key: string): string[] => history.state?.[`pages ${key}`] ?? [];

const isEmpty = (page: object): boolean => Object.values(page).every((field) => !Array.isArray(field) || !field.length);

/** One page at a time, so that a long list costs what a short one does. Another `key` starts at the first page. */
export function usePages<Page extends { cursor: string | null }>(
  key: string,
  load: (cursor: string | undefined, signal: AbortSignal) => Promise<Page>,
  reloading?: Reloading,
): Paged<Page> {
  const [place, setPlace] = useState(() => ({ key, cursors: cursorsOf(key) }));
  const cursors = place.key === key ? place.cursors : cursorsOf(key);
  if (place.key !== key) setPlace({ key, cursors });
  function turn(next: string[]): void {
    history.replaceState({ ...history.state, [`pages ${key}`]: next }, '');
    setPlace({ key, cursors: next });
  }

  /** A page that has lost its last entry gives way to the one before, or the whole list would seem empty. */
  async function lastFilled(left: string[], signal: AbortSignal): Promise<Page> {
    const page = await load(left.at(-1), signal);
    if (left.length > 0 && page.cursor === null && isEmpty(page)) return lastFilled(left.slice(0, -1), signal);
    if (left !== cursors && !signal.aborted) turn(left);
    return page;
  }

  const loaded = useLoad(JSON.stringify([key, cursors.at(-1)]), (signal) => lastFilled(cursors, signal), reloading);
  const next = loaded.data?.cursor;
  return {
    ...loaded,
    number: cursors.length + 1,
    back: cursors.length > 0 ? () => turn(cursors.slice(0, -1)) : undefined,
    on: next ? () => loaded.outdated || turn([...cursors, next]) : undefined,
  };
}
