// A runner's log, which the daemon writes.

import { inspect } from 'node:util';
import { LINK_KEY } from '../base/link-keys.ts';
import type { Log } from '../base/log.ts';
import type { Secrets } from '../base/secrets.ts';
import type { DaemonCalls } from './messages.ts';

/** Clients hang requests, headers and URLs on their errors, so only these fields cross. */
function plain(_key: string, value: unknown): unknown {
  if (!(value instanceof Error)) return typeof value === 'bigint' ? String(value) : value;
  const { name, message, stack, cause, code } = value as NodeJS.ErrnoException;
  return { type: name, message, code, stack, cause };
}

function asJson(fields: object): object {
  const copy = (value: unknown): unknown => {
    try {
      return JSON.parse(JSON.stringify(value, plain) ?? 'null');
    } catch {
      return inspect(value);
    }
  };
  return Object.fromEntries(
    Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : [[key, copy(value)]])),
  );
}

export function logThrough(daemon: DaemonCalls): Log {
  const at =
    (level: keyof Log): Log['info'] =>
    (first, message) =>
      typeof first === 'string'
        ? daemon.log(level, {}, first)
        : daemon.log(level, asJson(first), String(message ?? ''));
  const debug = process.env.STEPLEDGER_LOG_LEVEL === 'debug' ? at('debug') : () => {};
  return { debug, info: at('info'), warn: at('warn'), error: at('error') };
}

/** `outside` runs each write apart from the step that asked for it, or a log on `console` would be taken for the step's. */
export function maskedLog(log: Log, secrets: Secrets, outside: (write: () => void) => void): Log {
  const at =
    (level: keyof Log): Log['info'] =>
    (first, message) =>
      outside(() => {
        if (typeof first === 'string') return log[level](secrets.mask(first));
        const fields = asJson(first);
        const masks = secrets.any || JSON.stringify(fields).search(LINK_KEY) >= 0;
        log[level](masks ? secrets.maskAll(fields) : first, message && secrets.mask(String(message)));
      });
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
