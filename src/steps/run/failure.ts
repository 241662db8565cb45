// Records a failed attempt, and when the next is due.
import { formatDuration } from '../../base/duration.ts';
import { Fatal, isOutOfFiles, messageOf, OUT_OF_FILES } from '../../base/errors.ts';
import { clipMiddle } from '../../base/text.ts';
import type { StepState } from '../../checkpoint/task-state.ts';
import type { StepDefinition } from '../define/definition.ts';
import { blockUnfinishedEffects } from '../plan/blocks.ts';
import { DEFAULT_RETRIES, delayAfter, isRetryable, uncountedDelay } from '../plan/retries.ts';
import type { Task } from './life.ts';

/** Returns the delay, if the step is to be tried again. */
export function recordFailure(
  task: Task,
  definition: StepDefinition,
  step: StepState,
  error: unknown,
): number | undefined {
  const { retries = DEFAULT_RETRIES } = definition;
  // Handles belong to the whole process, so the step that finds none left need not be at fault.
  const outOfFiles = isOutOfFiles(error);
  if (outOfFiles) task.host.outOfFiles();
  const free = outOfFiles ? Math.min(60, step.attempts) * 1000 : uncountedDelay(error, definition, step, task.now());
  const uncounted = free !== undefined || undefined;
  const said = task.host.secrets.mask(messageOf(error));
  const message = clipMiddle(outOfFiles ? `${OUT_OF_FILES} ${said}` : said, 2000);
  const counted =
    step.failures < retries && isRetryable(error) ? delayAfter(error, definition, step.failures) : undefined;
  const delay = free ?? counted;
  task.record({
    t: 'failed',
    step: step.id,
    message,
    retryAt: delay === undefined ? undefined : task.now() + delay,
    uncounted,
  });
  blockUnfinishedEffects(task, step, `the attempt failed: ${message}`);
  const next = delay === undefined ? '' : `; trying again in ${formatDuration(delay)}`;
  const stack = error instanceof Fatal || delay !== undefined ? undefined : (error as Error)?.stack;
  task.host.log.warn(
    { task: task.id, step: step.id, stack },
    `${task.id}: attempt ${step.attempts} of ${step.id} failed: ${message}${next}`,
  );
  return delay;
}

export const timeoutError = (ms: number): Error =>
  new DOMException(`The step timed out after ${formatDuration(ms)}`, 'TimeoutError');
