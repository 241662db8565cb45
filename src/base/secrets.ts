// Masks secrets in text, also in text that comes in pieces.

const MASK = '[redacted]';

export class Secrets {
  readonly #values: string[];
  readonly #pattern: RegExp | undefined;

  constructor(values: readonly string[] = []) {
    // Longest first, since one may begin with another.
    this.#values = values.filter(Boolean).sort((a, b) => b.length - a.length);
    const any = this.#values.map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
    this.#pattern = any ? new RegExp(any, 'g') : undefined;
  }

  get any(): boolean {
    return this.#pattern !== undefined;
  }

  readonly mask = (text: string): string => (this.#pattern ? text.replace(this.#pattern, MASK) : text);

  /** A copy of a JSON value, with every string in it masked. */
  maskAll<T>(value: T): T {
    return JSON.parse(JSON.stringify(value), (_key, inner) => (typeof inner === 'string' ? this.mask(inner) : inner));
  }

  /** Takes each piece and returns what can be shown. What may be the start of a secret waits for the next, or the `last`. */
  stream(): (piece: string, last?: boolean) => string {
    let held = '';
    return (piece, last) => {
      const text = held + piece;
      const end = last ? text.length : this.#safeEnd(text);
      held = text.slice(end);
      return this.mask(text.slice(0, end));
    };
  }

  #safeEnd(text: string): number {
    if (!this.#pattern) return text.length;
    let end = Math.max(0, text.length - (this.#values[0] as string).length + 1);
    while (end < text.length && !this.#values.some((value) => value.startsWith(text.slice(end)))) end++;
    for (const { index, 0: found } of text.matchAll(this.#pattern)) {
      if (index < end && end < index + found.length) return index;
    }
    return end;
  }
}
