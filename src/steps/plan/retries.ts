// Which failures are tried again, and when. Every thrown value is classified here and nowhere else.
import { parseDuration } from '../../base/duration.ts';
import { Fatal, isThrottle, LONGEST_THROTTLE, NotSent, RetryAfter } from '../../base/errors.ts';
import type { StepState } from '../../checkpoint/task-state.ts';
import type { StepDefinition } from '../define/definition.ts';

export const DEFAULT_RETRIES = 6;
const DEFAULT_BACKOFF = 1000;
const LONGEST_BACKOFF = 60_000;
const PROGRAMMING = [TypeError, ReferenceError, SyntaxError, RangeError, EvalError, URIError];

/** fetch reports a network failure as a TypeError. */
const isNetwork = (error: Error): boolean =>
  error instanceof TypeError && /^(fetch failed|terminated)$/.test(error.message);

export function isRetryable(error: unknown): boolean {
  if (error instanceof Fatal) return false;
  if (error instanceof NotSent) return error.retry;
  if (!(error instanceof Error)) return true;
  if (error.name === 'ZodError' || error.name === '$ZodError') return false;
  return isNetwork(error) || !PROGRAMMING.some((kind) => error instanceof kind);
}

/** `failures` counts those before this one. Jitter adds up to a quarter. */
export function delayAfter(error: unknown, definition: StepDefinition, failures: number): number {
  if (error instanceof RetryAfter) return error.ms;
  const first = parseDuration(definition.backoff ?? DEFAULT_BACKOFF);
  const doubled = first * 2 ** Math.min(failures, 40) * (1 + Math.random() / 4);
  return Math.round(Math.min(doubled, Math.max(first, LONGEST_BACKOFF)));
}

/** The delay, if this failure uses up no retry. */
export function uncountedDelay(
  error: unknown,
  definition: StepDefinition,
  step: StepState,
  now: number,
): number | undefined {
  if (error instanceof RetryAfter && error.count === false) return error.ms;
  const { since = now, times = 0 } = step.putOff ?? {};
  if (!isThrottle(error) || now - since >= LONGEST_THROTTLE) return undefined;
  // A service that keeps answering "try again at once" is not taken at its word for a whole day.
  return Math.max(delayAfter(error, definition, times), Math.min(LONGEST_BACKOFF, 100 * times ** 2));
}
