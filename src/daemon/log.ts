import { Socket } from 'node:net';
import { isatty } from 'node:tty';
import { styleText } from 'node:util';
import pino from 'pino';
import type { Log } from '../base/log.ts';
import { droppedNote, type Outlet, outletTo } from '../base/outlet.ts';

export interface LogOptions {
  /** By default STEPLEDGER_LOG_LEVEL, else `info`. */
  level?: string;
  /** By default 1, standard output. */
  fd?: number;
  /** Lines for people rather than JSON. By default, when `fd` is a terminal. */
  readable?: boolean;
}

const LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];
const COLOURS = { debug: 'gray', info: 'cyan', warn: 'yellow', error: 'red' } as const;

/** pino's own serialiser copies every property, and clients hang requests, headers and URLs on their errors. */
function describeError(error: unknown, depth = 0): unknown {
  // One from a runner has been described there.
  if (typeof error === 'object' && error !== null && 'type' in error && 'stack' in error && !(error instanceof Error)) {
    const { type, message, code, stack, cause } = error as Record<string, unknown>;
    return { type, message, code, stack, cause: cause && depth < 3 ? describeError(cause, depth + 1) : undefined };
  }
  if (!(error instanceof Error)) return { message: typeof error === 'string' ? error : `a thrown ${typeof error}` };
  const { name, message, stack, cause, code } = error as NodeJS.ErrnoException;
  return { type: name, message, code, stack, cause: cause && depth < 3 ? describeError(cause, depth + 1) : undefined };
}

/** Control characters are shown, not sent: a task's text must not steer the terminal or forge a line. */
const visible = (text: string): string =>
  text.replace(/\p{Cc}/gu, (char) =>
    char === '\n' ? '\\n' : `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );

const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

function readableLine(json: string, colour: boolean): string {
  const {
    level: _level,
    time: _time,
    msg = '',
    pid: _pid,
    hostname: _hostname,
    task,
    err,
    ...fields
  } = JSON.parse(json);
  // A step's own fields may be called `level` or `time` too; pino's come first.
  const name = pino.levels.labels[Number(/\d+/.exec(json))] as keyof typeof COLOURS;
  const paint = (style: Parameters<typeof styleText>[0], text: string): string =>
    colour && text ? styleText(style, text, { validateStream: false }) : text;
  const cause = err?.message && !textOf(msg).includes(err.message) ? `: ${err.message}` : '';
  const rest = Object.entries(fields).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  const frames = name === 'error' ? (String(err?.stack).match(/^ +at .*$/gm) ?? []) : [];
  const words = [
    paint('gray', new Date().toTimeString().slice(0, 8)),
    paint(COLOURS[name] ?? 'cyan', name.padEnd(5)),
    task === undefined || textOf(msg).split(/[ :]/, 1)[0] === task ? '' : paint('bold', visible(textOf(task))),
    visible(`${textOf(msg)}${cause}`),
    paint('gray', visible(rest.join(' '))),
  ];
  return `${[words.filter(Boolean).join(' '), ...frames.map(visible)].join('\n')}\n`;
}

const nothing = (): void => {};

/** A full disk, a reader that has gone and one that never reads must none of them stop the work. */
function destinationOf(fd: number, dropped: (lines: number) => void): Outlet {
  const stream = fd === 1 ? process.stdout : fd === 2 ? process.stderr : undefined;
  if (stream instanceof Socket && !isatty(fd))
    return outletTo(stream.off('error', nothing).on('error', nothing), dropped);
  // Buffered lines would be lost at kill -9, and they are the ones that say what the daemon was doing.
  return pino.destination({ fd, sync: true, maxLength: 1 << 20 }).on('error', nothing) as Outlet;
}

export function createLog(options: LogOptions = {}): Log {
  const { level = process.env.STEPLEDGER_LOG_LEVEL || 'info', fd = 1 } = options;
  if (!LEVELS.includes(level)) {
    throw new Error(`"${level}" is not a log level. Set STEPLEDGER_LOG_LEVEL to one of ${LEVELS.join(', ')}.`);
  }
  const out = destinationOf(fd, (dropped) => log.warn({ dropped }, droppedNote(dropped)));
  const terminal = isatty(fd);
  const colour = terminal && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  const log: Log = pino(
    { level, timestamp: pino.stdTimeFunctions.isoTime, serializers: { err: (error) => describeError(error) } },
    (options.readable ?? terminal) ? { write: (json: string) => void out.write(readableLine(json, colour)) } : out,
  );
  return log;
}
