// The last layer: which rounds are sent whole, and what stands in for the older ones.

import { estimateMessages, estimateTokens, type ModelMessage } from '../../../steps/define/model-port.ts';
import { summarise } from '../model-call.ts';
import { TRAJECTORY } from '../places.ts';
import { type Digest, type Round, roomOf, type Turn } from '../state.ts';
import { factsOf, newestFacts, transcript } from './facts.ts';
import { fromUser, messagesOf } from './messages.ts';
import { focusOf } from './results.ts';
import { enclose } from './text.ts';

/** `rounds` starts with the one numbered `from`, and ends with the latest. `told` is what people said before that. */
export type Window = { from: number; rounds: Round[]; digests: Digest[]; told: string[] };

const RECENT = 3;
/** Short rounds would fill a large context only after thousands of turns, each dearer than the last. */
const MOST_ROUNDS = 50;
const MOST_DIGESTS = 4;
/** Shares of the context. */
const FULL = 0.8;
const RECENT_SHARE = 0.3;
const DIGEST_SHARE = 0.15;
const TOLD_SHARE = 0.2;
const FACT_SHARE = 0.08;
const MOST_FACT_TOKENS = 2000;

const sum = (rounds: Round[]): number => rounds.reduce((total, { tokens }) => total + tokens, 0);

/** Thinking that is bound to rounds which have gone is void for good, and the old snapshots were kept only for it. */
function unbound(round: Round, from: number): Round {
  if (!round.shown || round.shown.from === from) return round;
  const rest = { ...round, shown: undefined, reasoning: undefined };
  return { ...rest, tokens: estimateMessages(messagesOf(rest)) };
}

/** The newest that fit. */
function newestTold(turn: Turn, told: string[]): string[] {
  let left = roomOf(turn) * TOLD_SHARE;
  const tooMany = told.findLastIndex((text) => {
    left -= estimateTokens(text);
    return left < 0;
  });
  return told.slice(Math.min(tooMany + 1, told.length - 1));
}

export function openWindow(turn: Turn): Window {
  const { state, turn: now, earlier } = turn.context;
  const { from, toldAt = [] } = state;
  const rounds = Array.from({ length: now - from }, (_, index) => earlier(from + index).round ?? []).flat();
  return {
    from,
    rounds: rounds.map((round) => unbound(round, from)),
    digests: state.digestsAt.flatMap((number) => earlier(number).made ?? []),
    told: newestTold(
      turn,
      toldAt.flatMap((number) => (number < from && earlier(number).round?.told) || []),
    ),
  };
}

function cut(turn: Turn, { from, rounds, digests, told }: Window, count: number): Window {
  return {
    from: from + count,
    rounds: rounds.slice(count).map((round) => unbound(round, from + count)),
    digests,
    told: newestTold(turn, [...told, ...rounds.slice(0, count).flatMap((round) => round.told ?? [])]),
  };
}

/** After a restart the ledger tells where things stand, and only the last rounds come along. */
export const afterRestart = (turn: Turn, window: Window): Window =>
  cut(turn, window, Math.max(0, window.rounds.length - RECENT));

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

export function windowMessages(window: Window): ModelMessage[] {
  const older = [...window.told.map((text) => enclose('user', text)), describeOlder(window)];
  return [...fromUser(older), ...window.rounds.flatMap(messagesOf)];
}

export const windowTokens = (window: Window): number =>
  sum(window.rounds) + estimateTokens(window.told.join('') + describeOlder(window));

/** Takes the first `count` rounds out of the window, in one batch. `tokens` bounds the request that this makes. */
async function fold(turn: Turn, name: string, window: Window, count: number, tokens: number): Promise<Window> {
  const { context } = turn;
  const rest = cut(turn, window, count);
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
