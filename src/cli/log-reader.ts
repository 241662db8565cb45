// Prints a task's log, each time from where it left off.
import { stripVTControlCharacters } from 'node:util';
import type { LogLine, LogPage, LogQuery } from '../checkpoint/logs.ts';
import { type Line, tint } from './terminal.ts';

export const LOG_POLL = 200;
const PAGE = 10_000;

export type ReadLog = (query: LogQuery) => Promise<LogPage>;

const plain = (text: string): string => stripVTControlCharacters(text).replaceAll('\t', '    ');

/** As a shell would show them. The level of a `log` line becomes its colour, and `debug` is left out. */
export const bareLines = (lines: LogLine[]): Line[] =>
  lines.flatMap(({ stream, text }) => {
    if (stream !== 'log') return plain(text);
    const [prefix = '', level] = /^(debug|warn|error): /.exec(text) ?? [];
    const colour = level === 'warn' ? 'yellow' : level ? 'red' : 'dim';
    return level === 'debug' ? [] : tint(colour, plain(text.slice(prefix.length)));
  });

export const logLine = ({ step, attempt, text }: LogLine, before = '  '): Line => [
  tint('dim', `${before}${step}${attempt > 1 ? ` (${attempt})` : ''} | `),
  plain(text),
];

export class LogReader {
  #cursor: string | undefined;
  #ended = false;

  constructor(
    /** The next page waits for it, so that a slow reader fills no memory. */
    private readonly show: (lines: LogLine[]) => unknown,
    private readonly step?: string,
  ) {}

  /** Shows the last lines, or with 0 none, and passes over all before them. */
  async skipToLast(read: ReadLog, count: number): Promise<void> {
    const page = await read({ step: this.step, limit: Math.max(1, count), last: true });
    this.#passed(page);
    if (count > 0) await this.show(page.lines);
  }

  async catchUp(read: ReadLog): Promise<void> {
    for (let more = !this.#ended; more; ) {
      const page = await read({ step: this.step, limit: PAGE, cursor: this.#cursor });
      this.#passed(page);
      if (page.lines.length > 0) await this.show(page.lines);
      // A page that is not full is the end for now, unless its lines were so long as to end it early.
      more = page.cursor !== null && (page.lines.length === PAGE || JSON.stringify(page.lines).length > 2 ** 20);
    }
  }

  #passed({ lines, cursor }: LogPage): void {
    this.#cursor = cursor ?? this.#cursor;
    this.#ended = cursor === null && lines.length > 0;
  }
}
