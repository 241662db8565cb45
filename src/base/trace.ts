// A failure in full, for a task's log.
import { fileURLToPath } from 'node:url';
import { causesOf, messageOf } from './errors.ts';

const OWN_CODE = new URL('..', import.meta.url);

/** The engine's frames say nothing of the task. */
const isEngine = (frame: string): boolean =>
  ['node:internal', 'node:async_hooks', OWN_CODE.href, fileURLToPath(OWN_CODE)].some((own) => frame.includes(own));

function stackOf(error: unknown): string {
  const { stack, message } = Object(error);
  if (typeof stack !== 'string') return typeof message === 'string' ? message : messageOf(error);
  const lines = stack.split('\n').filter((line) => !(/^ +at /.test(line) && isEngine(line)));
  return lines.join('\n');
}

/** Its stack, and that of each cause. Other fields are left out: clients hang requests and headers on their errors. */
export const traceOf = (error: unknown): string => [error, ...causesOf(error)].map(stackOf).join('\nCaused by: ');
