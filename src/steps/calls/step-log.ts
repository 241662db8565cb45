// A step's `log`, which writes to its task's log and to the daemon's.
import { inspect } from 'node:util';
import type { Log } from '../../base/log.ts';
import { traceOf } from '../../base/trace.ts';
import type { Attempt } from './attempt.ts';

function fieldText([name, value]: [string, unknown]): string {
  if (value instanceof Error) return `${name}=${traceOf(value)}`;
  try {
    return `${name}=${JSON.stringify(value)}`;
  } catch {
    return `${name}=${inspect(value, { breakLength: Number.POSITIVE_INFINITY, maxStringLength: null })}`;
  }
}

export function logFor({ task, step, log }: Attempt): Log {
  const own = { task: task.id, step: step.id };
  const at =
    (level: keyof Log): Log['info'] =>
    (first, second) => {
      const isFields = typeof first === 'object' && first !== null;
      const fields = first instanceof Error ? { err: first } : isFields ? first : {};
      const message = isFields ? second : String(first);
      const words = [level === 'info' ? '' : `${level}:`, message, ...Object.entries(fields).map(fieldText)];
      log.print('log', `${words.filter(Boolean).join(' ')}\n`);
      if (task.host.followed !== task.id) task.host.log[level]({ ...fields, ...own }, message);
    };
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
