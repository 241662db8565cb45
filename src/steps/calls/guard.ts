// The one way in to whatever a user wrote, but for a step's body.
import { formatDuration } from '../../base/duration.ts';
import { messageOf, StrayError, TimedOut } from '../../base/errors.ts';
import type { Guard } from '../plan/recorder.ts';
import type { Host } from './host.ts';

/** For callbacks that only compute. */
const QUICK = 10_000;
/** For those that may wait for something. */
export const PATIENT = 30_000;

/** A promise that the callback returns is rejected at the limit, and as soon as the callback leaves an error behind. */
export function guardFor(host: Pick<Host, 'deadline' | 'scopes' | 'log'>, task?: string): Guard {
  return <T>(what: string, run: () => T, ms = QUICK): T => {
    let reject: ((error: unknown) => void) | undefined;
    const stray = (error: unknown): void => {
      if (reject) reject(new StrayError(messageOf(error), { cause: error }));
      else
        host.log.warn(
          { task, err: error },
          `${task ? `${task}: ` : ''}${what} left an error behind: ${messageOf(error)}`,
        );
    };
    const deadline = host.deadline({ task, what, ms, on: 'running' });
    let timer: NodeJS.Timeout | undefined;
    try {
      const value = host.scopes.run({ owner: { isBody: false, stray } }, run);
      if (typeof (value as PromiseLike<unknown> | undefined)?.then !== 'function') return value;
      deadline.letGo();
      return new Promise((resolve, fail) => {
        reject = fail;
        timer = setTimeout(() => fail(new TimedOut(`${what} did not return within ${formatDuration(ms)}`)), ms);
        Promise.resolve(value).then(resolve, fail);
      }).finally(() => {
        reject = undefined;
        clearTimeout(timer);
        deadline.clear();
      }) as T;
    } finally {
      if (!timer) deadline.clear();
    }
  };
}
