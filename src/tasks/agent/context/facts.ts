// What is taken from rounds that are about to go: facts to keep word for word, and a transcript to summarise.
import { clip } from '../../../base/text.ts';
import { estimateTokens } from '../../../steps/define/model-port.ts';
import type { Fact, Round } from '../state.ts';
import { plainMessagesOf } from './messages.ts';
import { abridge, abridgeTokens, numberedSentences } from './text.ts';

/** What must outlive the rounds whatever the summary says. */
export function factsOf({ text, calls, results }: Round, focus: string): Fact[] {
  const facts: Fact[] = [];
  const add = (kind: Fact['kind'], words: string) =>
    facts.push({ kind, text: abridge(words, 300).replace(/\s+/g, ' ') });
  if (text.trim()) add('said', `You said: ${text}`);
  for (const [index, { name, input }] of calls.entries()) {
    const { text: output = '', error, saved } = results[index] ?? {};
    const { path, question } = Object(input);
    const plain = output.replace(/^<\/?data>$/gm, '').trim();
    if (error) add('failed', `Failed: ${name} ${clip(JSON.stringify(input), 120)}: ${plain}`);
    else if (name === 'ask_user') add('said', `You asked: ${clip(String(question), 120)} ${plain}`);
    else {
      if (typeof path === 'string' || saved) add('file', `${name}: ${path ?? saved}`);
      if (!output.startsWith('<data>')) continue;
      for (const sentence of numberedSentences(plain, focus, 2)) add('number', `${path ?? name}: ${sentence}`);
    }
  }
  return facts;
}

/** The newest that fit. Kinds take turns, so that many of one cannot push out another. */
export function newestFacts(facts: Fact[], tokens: number): Fact[] {
  const seen = { failed: 0, file: 0, said: 0, number: 0 };
  const unique = [...new Map(facts.toReversed().map((fact) => [fact.text, fact])).values()];
  const ranked = unique.map((fact) => ({ fact, rank: seen[fact.kind]++ })).sort((a, b) => a.rank - b.rank);
  const kept = new Set<Fact>();
  let left = tokens;
  for (const { fact } of ranked) {
    left -= estimateTokens(fact.text) + 1;
    if (left < 0) break;
    kept.add(fact);
  }
  return unique.filter((fact) => kept.has(fact)).reverse();
}

export function transcript(rounds: Round[], tokens: number): string {
  const lines = rounds.flatMap(plainMessagesOf).map((message) => {
    const calls = message.role === 'assistant' ? (message.calls ?? []) : [];
    const asked = calls.map(({ name, input }) => `\ncall ${name} ${clip(JSON.stringify(input), 600)}`).join('');
    return `${message.role}: ${message.text}${asked}`;
  });
  // Cut the longest first: each line may have an even share of what the shorter ones left.
  let left = tokens;
  const bySize = lines
    .map((line, index) => ({ index, line, size: estimateTokens(line) }))
    .sort((a, b) => a.size - b.size);
  for (const [done, { index, line, size }] of bySize.entries()) {
    const share = Math.min(size, left / (lines.length - done));
    lines[index] = share < size ? abridgeTokens(line, share) : line;
    left -= share;
  }
  return lines.join('\n');
}
