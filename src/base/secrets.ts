// Masks secrets in text, also in text that comes in pieces. The keys of links are always among them.

import { LINK_KEY, LINK_KEY_BEGUN, LINK_KEY_LENGTH } from './link-keys.ts';

const MASK = '[redacted]';

export const hideLinkKeys = (text: string): string => text.replace(LINK_KEY, MASK);

export class Secrets {
  readonly #values: string[];
  readonly #pattern: RegExp;

  constructor(values: readonly string[] = []) {
    // Longest first, since one may begin with another.
    this.#values = values.filter(Boolean).sort((a, b) => b.length - a.length);
    const any = this.#values.map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    this.#pattern = new RegExp([...any, LINK_KEY.source].join('|'), 'g');
  }

  /** Whether it has any beside the keys of links. */
  get any(): boolean {
    return this.#values.length > 0;
  }

  readonly mask = (text: string): string => text.replace(this.#pattern, MASK);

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
    let end = Math.max(0, text.length - (this.#values[0]?.length ?? 1) + 1);
    while (end < text.length && !this.#values.some((value) => value.startsWith(text.slice(end)))) end++;
    end = Math.min(end, text.length - (LINK_KEY_BEGUN.exec(text.slice(-LINK_KEY_LENGTH))?.[0].length ?? 0));
    for (const { index, 0: found } of text.matchAll(this.#pattern)) {
      if (index < end && end < index + found.length) return index;
    }
    return end;
  }
}
