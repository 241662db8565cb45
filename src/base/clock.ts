/** Time as the engine sees it. Tests pass their own. */
export interface Clock {
  /** Wall time in milliseconds. It may jump, either way. */
  now(): number;
  /** Milliseconds from some fixed point. Setting the wall clock does not move it. */
  elapsed(): number;
  /** Calls `run` after `ms` of elapsed time, however long that is. Returns a function that cancels. */
  after(ms: number, run: () => void): () => void;
  /** Set if `elapsed` may still run on while the process is stopped or the machine sleeps, as a real one's does. */
  readonly overruns?: boolean;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

export const systemClock: Clock = {
  overruns: true,
  now: () => Date.now(),
  elapsed: () => performance.now(),
  after(ms, run) {
    let timer: NodeJS.Timeout;
    const arm = (left: number): void => {
      timer = left > LONGEST_TIMER ? setTimeout(arm, LONGEST_TIMER, left - LONGEST_TIMER) : setTimeout(run, left);
    };
    arm(Math.max(0, ms));
    return () => clearTimeout(timer);
  },
};

/** Resolves after `ms`, or as soon as `signal` fires. */
export function pause(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const end = (): void => {
      cancel();
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const cancel = clock.after(ms, end);
    signal?.addEventListener('abort', end);
  });
}

export const iso = (ms: number): string => new Date(ms).toISOString();

/** Resolves once `done` is true, or after `ms` of real time. */
export async function until(done: () => boolean, ms: number): Promise<void> {
  const deadline = performance.now() + ms;
  while (!done() && performance.now() < deadline) await new Promise((resolve) => setTimeout(resolve, 5));
}
