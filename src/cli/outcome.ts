// How a task that has come to rest is told, and the exit code that goes with it.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Phase } from '../checkpoint/records.ts';
import { clipToWidth } from './columns.ts';
import type { Row, Shown } from './describe.ts';
import { EXIT } from './failure.ts';
import type { Place } from './place.ts';
import { count, type Line, tint } from './terminal.ts';

const EXIT_CODES: Partial<Record<Phase, number>> = {
  done: EXIT.ok,
  failed: EXIT.failed,
  cancelled: EXIT.failed,
};

export const hasEnded = ({ phase }: Row): boolean => phase in EXIT_CODES;
export const exitCodeFor = ({ phase }: Row): number => EXIT_CODES[phase] ?? EXIT.needsPerson;

export function outcomeOf(task: Shown, place: Place, { already = false } = {}): Line[] {
  if (task.phase === 'failed') return [tint('red', `${task.id} failed.`)];
  if (task.phase === 'cancelled') return [tint('red', `${task.id} was cancelled.`)];
  if (task.phase !== 'done') return [tint('yellow', `${task.id} is ${task.phase}, and needs a person.`)];
  const out = join(place.home, 'out', task.id);
  const steps = count(task.counts.done, 'step');
  return [
    tint(
      'green',
      already ? `${task.id} is already done (${steps}); nothing to run.` : `${task.id} is done (${steps}).`,
    ),
    ...(task.result == null ? [] : [`Result: ${clipToWidth(JSON.stringify(task.result), 1000)}`]),
    ...(!place.url && existsSync(out)
      ? [`Files: ${relative('.', out).startsWith('..') ? out : relative('.', out)}`]
      : []),
  ];
}
