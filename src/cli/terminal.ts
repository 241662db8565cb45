// Everything that a command prints goes through here, so that no text from a task can drive the terminal.
import { styleText } from 'node:util';

/** Control codes, and the marks that reorder or break a line. Tab and newline are left for the callers below. */
const UNSAFE = /(?![\t\n])[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export type Colour = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';
/** Colour is kept apart from text until the text has been made harmless. */
export type Piece = string | { text: string; colour: Colour | undefined };
export type Line = Piece | Piece[];

export const tint = (colour: Colour | undefined, text: string): Piece => ({ text, colour });
export const textOf = (piece: Piece): string => (typeof piece === 'string' ? piece : piece.text);

/** Shows each control code as its `\u001b` form, which inside JSON is also the same value. */
export const harmless = (text: string): string =>
  text.replace(UNSAFE, (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, '0')}`);

export const oneLine = (text: string): string => harmless(text.replace(/(?:\r?\n|\t)+/g, ' '));

export const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? '' : 's'}`;

export interface Screen {
  isTTY?: boolean;
  columns?: number;
  write(text: string, written?: () => void): unknown;
}

export class Terminal {
  /** Whether a line can be drawn over. */
  readonly live: boolean;
  readonly #coloured: boolean;
  #footer = '';

  constructor(
    private readonly screen: Screen = process.stdout,
    env: NodeJS.ProcessEnv = process.env,
  ) {
    this.live = Boolean(screen.isTTY) && env.TERM !== 'dumb';
    this.#coloured = this.live && !env.NO_COLOR;
  }

  get columns(): number {
    return this.screen.columns || 100;
  }

  /** Each argument is exactly one line, so that a task's text cannot pass for a line of ours. */
  print(...lines: Line[]): void {
    this.#write(lines.map((line) => `${[line].flat().map(this.#draw).join('')}\n`).join(''));
  }

  /** Text that keeps its line breaks. */
  prose(text: string): void {
    this.#write(`${harmless(text.replaceAll('\r\n', '\n').trimEnd())}\n`);
  }

  json(value: unknown, indent = 2): void {
    this.prose(JSON.stringify(value, null, indent));
  }

  /** Resolves once the reader has taken all that was printed. */
  drained(): Promise<void> {
    return new Promise((resolve) => this.screen.write('', () => resolve()));
  }

  /** Keeps one line below all that is printed, on a live terminal. It must fit the width. Empty text removes it. */
  footer(text: string): void {
    if (this.live) this.#write('', oneLine(text));
  }

  #write(text: string, footer = this.#footer): void {
    const erase = this.#footer ? '\r\u001b[K' : '';
    this.#footer = footer;
    this.screen.write(erase + text + footer);
  }

  readonly #draw = (piece: Piece): string => {
    const text = oneLine(textOf(piece));
    const colour = this.#coloured && typeof piece !== 'string' && piece.colour;
    return colour ? styleText(colour, text, { validateStream: false }) : text;
  };
}
