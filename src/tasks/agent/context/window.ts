// The last layer: which rounds are sent whole, and what stands in for the older ones.

import { clip } from '../../../base/text.ts';
import { estimateTokens, type ModelMessage } from '../../../steps/define/model-port.ts';
import { summarise } from '../model-call.ts';
import { type Context, type Digest, type Fact, type Round, roomOf, type Turn } from '../state.ts';
import { TRAJECTORY } from '../workspace.ts';
import { focusOf } from './results.ts';
import { abridge, abridgeTokens, enclose, numberedSentences } from './text.ts';

/** `rounds` starts with the one numbered `from`, and ends with the latest. */
export type Window = { from: number; rounds: Round[]; digests: Digest[] };

const RECENT = 3;
/** Short rounds would fill a large context only after thousands of turns, each dearer than the last. */
const MOST_ROUNDS = 50;
const MOST_DIGESTS = 4;
/** Shares of the context. */
const FULL = 0.8;
const RECENT_SHARE = 0.3;
const DIGEST_SHARE = 0.15;
const FACT_SHARE = 0.08;
const MOST_FACT_TOKENS = 2000;

const sum = (rounds: Round[]): number => rounds.reduce((total, { tokens }) => total + tokens, 0);

export function openWindow({ state, turn, earlier }: Context): Window {
  const numbers = Array.from({ length: turn - state.from }, (_, index) => state.from + index);
  return {
    from: state.from,
    rounds: numbers.flatMap((number) => earlier(number).round ?? []),
    digests: state.digestsAt.flatMap((number) => earlier(number).made ?? []),
  };
}

/** After a restart the ledger tells where things stand, and only the last rounds come along. */
export function afterRestart({ from, rounds, digests }: Window): Window {
  const dropped = Math.max(0, rounds.length - RECENT);
  return { from: from + dropped, rounds: rounds.slice(dropped), digests };
}

function describeOlder({ from, digests }: Window): string {
  if (from === 1) return '';
  const kept = digests.at(-1)?.kept.map(({ text }) => `- ${text}`) ?? [];
  const parts = [
    `Rounds 1 to ${from - 1} are no longer shown. They are whole in ${TRAJECTORY}, one to a line.`,
    ...digests.map((digest) => `[compressed rounds ${digest.from} to ${digest.to}]\n${digest.text}`),
    ...(kept.length ? [`Kept word for word:\n${kept.join('\n')}`] : []),
  ];
  return enclose('digest', parts.join('\n\n'));
}

export function messagesOf({ told, text, calls, results, nudge }: Round): ModelMessage[] {
  const messages: ModelMessage[] = told ? [{ role: 'user', text: told }] : [];
  messages.push({ role: 'assistant', text, calls });
  for (const [index, { id, name }] of calls.entries()) {
    messages.push({ role: 'tool', id, name, text: results[index]?.text ?? '', error: results[index]?.error });
  }
  return nudge ? [...messages, { role: 'user', text: nudge }] : messages;
}

export function windowMessages(window: Window): ModelMessage[] {
  const older = describeOlder(window);
  return [...(older ? [{ role: 'user' as const, text: older }] : []), ...window.rounds.flatMap(messagesOf)];
}

export const windowTokens = (window: Window): number => sum(window.rounds) + estimateTokens(describeOlder(window));

/** What must outlive the rounds whatever the summary says. */
function factsOf({ told, text, calls, results }: Round, focus: string): Fact[] {
  const facts: Fact[] = [];
  const add = (kind: Fact['kind'], words: string) =>
    facts.push({ kind, text: abridge(words, 300).replace(/\s+/g, ' ') });
  if (told) add('said', `The user said: ${told}`);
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
function newestFacts(facts: Fact[], tokens: number): Fact[] {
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

function transcript(rounds: Round[], tokens: number): string {
  const lines = rounds.flatMap(messagesOf).map((message) => {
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

/** Takes the first `count` rounds out of the window, in one batch. `tokens` bounds the request that this makes. */
async function fold(turn: Turn, name: string, window: Window, count: number, tokens: number): Promise<Window> {
  const { context } = turn;
  const rest = { ...window, from: window.from + count, rounds: window.rounds.slice(count) };
  if (context.input.strategy === 'window') return rest;

  const old = window.rounds.slice(0, count);
  const focus = focusOf(turn);
  const room = roomOf(turn);
  const text = await summarise(
    turn,
    name,
    `${focus}Summarise these rounds of an agent's work, so that it can go on without them.\n` +
      enclose('data', transcript(old, tokens)),
  );
  const facts = [...(window.digests.at(-1)?.kept ?? []), ...old.flatMap((round) => factsOf(round, focus))];
  const kept = newestFacts(facts, Math.min(MOST_FACT_TOKENS, room * FACT_SHARE));
  const digest = {
    turn: context.turn,
    from: window.from,
    to: rest.from - 1,
    text: text ?? 'No summary was made.',
    kept,
  };
  const digests = [...window.digests, digest].slice(-MOST_DIGESTS);
  while (digests.length > 1 && estimateTokens(digests.map((each) => each.text).join()) > room * DIGEST_SHARE) {
    digests.shift();
  }
  return { ...rest, digests };
}

/** How many rounds must go for the rest to be at most `most` rounds and `tokens` tokens. */
function surplus(rounds: Round[], most: number, tokens: number): number {
  let count = Math.max(0, rounds.length - most);
  while (count < rounds.length && sum(rounds.slice(count)) > tokens) count++;
  return count;
}

/** Compresses old rounds if the next request would be too full for the turn's model. */
export async function fitWindow(turn: Turn, name: string, window: Window): Promise<Window> {
  const { state, input } = turn.context;
  const room = roomOf(turn);
  const { rounds } = window;
  const full = state.overhead + windowTokens(window) >= room * FULL;
  if (input.strategy === 'none' || !(full || rounds.length >= MOST_ROUNDS)) return window;
  // The model has yet to see the latest results, so they go only if they alone would overflow.
  const spared = state.overhead + sum(rounds.slice(-1)) < room || sum(rounds.slice(-1)) < room * RECENT_SHARE ? 1 : 0;
  const count = Math.min(surplus(rounds, RECENT, room * RECENT_SHARE), rounds.length - spared);
  return count > 0 ? fold(turn, name, window, count, room * 0.6) : window;
}

/** After an overflow the configured size is in doubt, so this halves what was refused. Undefined if nothing can go. */
export async function shrinkWindow(turn: Turn, name: string, window: Window): Promise<Window | undefined> {
  const { rounds } = window;
  if (turn.context.input.strategy === 'none' || !rounds.length) return undefined;
  const half = Math.min(sum(rounds), roomOf(turn)) / 2;
  return fold(turn, name, window, Math.max(1, surplus(rounds, RECENT, half)), Math.max(half, 1000));
}
