/** Tables write alternatives apart by white space, and `_` for a space inside one. */
export function anyOf(alternatives: string): string {
  return `(?:${alternatives.trim().split(/\s+/).join('|').replaceAll('_', ' ')})`;
}

/** Matches text that holds one of the alternatives. */
export function holding(alternatives: string): RegExp {
  return new RegExp(anyOf(alternatives), 'i');
}

/** Matches text that is one of the alternatives and nothing more. */
export function exactly(alternatives: string): RegExp {
  return new RegExp(`^${anyOf(alternatives)}$`, 'i');
}

/** Matches English alternatives as whole words, and Chinese ones anywhere. */
export function wordsOf(english: string, chinese = '(?!)', flags = 'i'): RegExp {
  return new RegExp(`\\b${anyOf(english)}\\b|${anyOf(chinese)}`, flags);
}

export type Lookup<Value> = readonly (readonly [Value, RegExp])[];

/** The first row that matches, so the order of a table is its order of trust. */
export function lookUp<Value>(table: Lookup<Value>, text: string): Value | undefined {
  return table.find(([, pattern]) => pattern.test(text))?.[0];
}
