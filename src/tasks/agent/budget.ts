// What an agent may spend, and the questions that stop it when it has spent that or is going in circles.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { formatDuration, parseDuration } from '../../base/duration.ts';
import { clip } from '../../base/text.ts';
import { abridge } from './context/text.ts';
import { type Limits, limitsSchema } from './input.ts';
import type { Repeat, Round, Spent, State, Turn } from './state.ts';

const DEFAULTS: Limits = { turns: 1000, time: '8h', tokens: 20_000_000, failures: 10 };
const MOST_REPEATS = 5;
const REMEMBERED_CALLS = 12;

type Kind = keyof Limits;
type Line = { kind: Kind; used: number; limit: number };

const amount = (limit: string | number): number => (typeof limit === 'string' ? parseDuration(limit) : limit);
const inWords = (kind: Kind, value: number): string =>
  kind === 'time' ? formatDuration(value) : String(Number(value.toFixed(6)));
const asLimit = (kind: Kind, value: number): Limits => ({ [kind]: kind === 'time' ? `${value}ms` : value });

export const limitsOf = ({ context, extended }: Turn): Limits => ({
  ...DEFAULTS,
  ...context.input.budget,
  ...extended,
});

export function spend(turn: Turn, more: Partial<Spent>): void {
  for (const key of Object.keys(turn.spent) as (keyof Spent)[]) turn.spent[key] += more[key] ?? 0;
}

function lines(turn: Turn): Line[] {
  const { turns, ms, inputTokens, outputTokens, cost } = turn.spent;
  const used = { turns, time: ms, tokens: inputTokens + outputTokens, cost };
  const limits = limitsOf(turn);
  return (Object.keys(used) as (keyof typeof used)[]).flatMap((kind) =>
    limits[kind] === undefined ? [] : { kind, used: used[kind], limit: amount(limits[kind]) },
  );
}

export const describeBudget = (turn: Turn): string =>
  lines(turn)
    .map(({ kind, used, limit }) => `${kind} ${inWords(kind, Math.max(0, limit - used))}`)
    .join(', ');

/** The budget for a child, or nothing if any part is used up. */
export function remaining(turn: Turn): Limits | undefined {
  const all = lines(turn);
  if (all.some(({ used, limit }) => used >= limit)) return undefined;
  return Object.assign(limitsOf(turn), ...all.map(({ kind, used, limit }) => asLimit(kind, limit - used)));
}

/** Blocks until every budget has room. */
export async function holdForBudget(turn: Turn): Promise<void> {
  const { ask, input } = turn.context;
  for (let asked = 1; ; asked++) {
    const over = lines(turn).filter(({ used, limit }) => used >= limit);
    if (!over.length) return;
    const given = { ...DEFAULTS, ...input.budget };
    const raised: Limits = Object.assign(
      {},
      ...over.map(({ kind, used }) =>
        asLimit(kind, used + Math.max(amount(given[kind] ?? 0), Number(kind === 'time'))),
      ),
    );
    const usage = over.map(({ kind, used, limit }) => `${kind} ${inWords(kind, used)} of ${inWords(kind, limit)}`);
    const answer = await ask(`budget-${asked}`, {
      what: `The budget is used up: ${usage.join(', ')}. Answer true to allow as much again, or give new totals such as ${JSON.stringify(raised)}. Cancel the task to stop.`,
      answer: z.union([z.literal(true), limitsSchema.partial()]),
    });
    turn.extended = { ...turn.extended, ...(answer === true ? raised : answer) };
  }
}

/** Blocks if the model keeps failing. Returns the counts to go on with, and what the person told the model. */
export async function holdIfStuck(turn: Turn): Promise<Pick<State, 'failures' | 'repeats'> & { told?: string }> {
  const { failures, repeats, stuck, round } = turn.context.state;
  if (!stuck && failures < (limitsOf(turn).failures ?? 0)) return { failures, repeats };
  const last = abridge(round?.results.at(-1)?.text ?? round?.text ?? '', 400);
  const why =
    stuck ?? `The budget for failures is used up: nothing succeeded in ${failures} rounds in a row. Last: ${last}`;
  const answer = await turn.context.ask('stuck', {
    what: `${why}\nAnswer true to go on, or give advice for the model as text. Cancel the task to stop.`,
    answer: z.union([z.literal(true), z.string().trim().min(1), limitsSchema.partial()]),
  });
  if (typeof answer === 'object') turn.extended = { ...turn.extended, ...answer };
  return { failures: 0, repeats: [], ...(typeof answer === 'string' && { told: answer }) };
}

const sortKeys = (_key: string, value: unknown): unknown =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
const hash = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value, sortKeys)).digest('base64url').slice(0, 8);

/** Counts the round's failures, and points out a repeated one in its result. */
export function countFailures(
  before: Pick<State, 'failures' | 'repeats'>,
  { calls, results, text }: Round,
): Pick<State, 'failures' | 'repeats' | 'stuck'> {
  let repeats = before.repeats;
  let stuck: string | undefined;
  const count = (call: string, error: string | undefined): number => {
    const earlier = repeats.find((repeat) => repeat.call === call);
    repeats = repeats.filter((repeat) => repeat !== earlier);
    if (error === undefined) return 0;
    const repeat: Repeat = { call, error, count: earlier?.error === error ? earlier.count + 1 : 1 };
    repeats = [...repeats, repeat].slice(-REMEMBERED_CALLS);
    return repeat.count;
  };

  if (count('no call', calls.length ? undefined : '') >= MOST_REPEATS) {
    stuck = `The model replied ${MOST_REPEATS} times in a row without using a tool. It last said: ${clip(text, 1000)}`;
  }
  for (const [index, { name, input }] of calls.entries()) {
    const result = results[index];
    if (!result) continue;
    // Times and process ids differ between runs of one failure, and so do the words of a summary.
    const error = result.saved ? '' : hash(result.text.replace(/\d+/g, '0'));
    const times = count(hash([name, name === 'finish' ? null : input]), result.error ? error : undefined);
    if (times >= MOST_REPEATS) {
      stuck = `The same call failed ${times} times: ${name} ${clip(JSON.stringify(input), 300)}\n${abridge(result.text, 400)}`;
    }
    if (times > 1) result.text += `\nThis same call has now failed ${times} times. Do not repeat it; try another way.`;
  }
  return { failures: results.some(({ error }) => !error) ? 0 : before.failures + 1, repeats, ...(stuck && { stuck }) };
}
