// The first three layers, each on one tool result: cap it, drop noise, summarise it.

import { clip } from '../../../base/text.ts';
import { estimateTokens } from '../../../steps/define/model-port.ts';
import { summarise } from '../model-call.ts';
import { type Result, roomOf, type Turn } from '../state.ts';
import { abridge, abridgeTokens, dropNoise, enclose, numberedSentences } from './text.ts';

const MOST_TOKENS = 4000;
/** Characters. Working through more would hold up the daemon. */
const MOST_SAVED = 10_000_000;
const MOST_SEARCHED = 1_000_000;
/** Shares of the context. */
const CAP = 0.25;
const LARGE = 0.1;

/** What the model's own part of the work is about now, for strategies that look at the task. */
export function focusOf({ context, plan }: Turn): string {
  if (context.input.strategy !== 'task-aware') return '';
  const item = plan.find(({ status }) => status === 'in_progress') ?? plan.find(({ status }) => status === 'pending');
  return `Goal: ${abridge(context.goal, 2000)}${item ? `\nCurrent item: ${item.content}` : ''}\n`;
}

/** `exact` text may be quoted back in an edit, so nothing in it is tidied. A result that loses text is saved first. */
export async function capResult(turn: Turn, name: string, { text, error }: Result, exact = false): Promise<Result> {
  const { models, input } = turn.context;
  const whole = abridge(models.redact(text), MOST_SAVED);
  const room = roomOf(turn);
  const tidy = exact || input.strategy === 'none' ? whole : models.redact(dropNoise(whole));
  const shown = abridgeTokens(tidy, Math.min(MOST_TOKENS, room * CAP));
  const saved = shown === tidy ? undefined : await turn.workspace.saveOutput(`${turn.context.turn}-${name}`, whole);
  return { text: shown, ...(error && { error }), ...(saved && { saved }) };
}

/** Replaces a large result by a summary, its head and its tail. If no summary can be had, it stays as it is. */
export async function condenseResult(turn: Turn, name: string, result: Result): Promise<Result> {
  const { context, workspace } = turn;
  if (context.input.strategy === 'none' || context.input.strategy === 'window') return result;
  const room = roomOf(turn);
  if (!result.saved && estimateTokens(result.text) <= Math.max(room * LARGE, 500)) return result;
  const whole = result.saved ? dropNoise(await workspace.readText(result.saved).catch(() => result.text)) : result.text;
  if (estimateTokens(whole) <= room * LARGE) return result;

  const focus = focusOf(turn);
  const source = abridgeTokens(whole, room * 0.5);
  const middle =
    source === whole ? [] : numberedSentences(abridge(whole, MOST_SEARCHED), focus, 20).map((line) => clip(line, 200));
  const summary = await summarise(
    turn,
    `summary-${name}`,
    `${focus}Summarise this tool output${focus && ', keeping what bears on the goal and the current item'}.\n` +
      enclose('data', [source, ...middle].join('\n')),
  );
  if (!summary) return result;
  const saved = result.saved ?? (await workspace.saveOutput(`${context.turn}-${name}`, whole));
  return { ...result, saved, text: `Summary: ${summary}\n\nHead and tail:\n${abridgeTokens(result.text, 120)}` };
}
