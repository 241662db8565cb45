// What a tool is, and the two ways in which one runs: as a checkpoint if it only reads, else as an effect.
import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../../base/errors.ts';
import type { Json } from '../../checkpoint/records.ts';
import type { EffectOptions } from '../../steps/define/context.ts';
import { spend } from './budget.ts';
import { capResult } from './context/results.ts';
import { abridge } from './context/text.ts';
import type { Result, Turn } from './state.ts';

const LONGEST_APPROVAL = 15_000;

export interface Call {
  turn: Turn;
  /** Unique in the turn, and the start of the name of whatever the call records. */
  name: string;
  approved: boolean;
  /** Whether an earlier call of this round failed. */
  afterFailure: boolean;
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** What the model is shown, if that is not what `input` says. */
  schema?: Json;
  /** It changes nothing, so it may run beside its like. */
  readOnly?: boolean;
  /** Its output is someone else's text: it is marked as data, and may be summarised. */
  data?: boolean;
  approval?: boolean;
  /** Its output reaches the task's log as it comes, so only the first line of its result is logged. */
  streams?: boolean;
  /** True if this call asks for the text word for word, so that it is never summarised. */
  verbatim?(input: Input): boolean;
  /** Returns failures as results: what it throws fails the turn. */
  run(input: Input, call: Call): Promise<Result>;
}

export const defineTool = <Input>(tool: Tool<Input>): Tool => tool;

export const failed = (text: string): Result => ({ text: `Error: ${text}`, error: true });

/** `changed` names the workspace files that it wrote or removed. */
export type Outcome = Result & { changed?: string[] };
type Recorded = { outcome: Outcome; ms: number };

/** An error becomes the result. An abort does not, or a shutdown would be recorded as the tool's answer. */
export async function orFailure<T>({ context, workspace }: Turn, run: () => Promise<T>): Promise<T | Result> {
  try {
    return await run();
  } catch (error) {
    context.signal.throwIfAborted();
    return failed(context.models.redact(messageOf(error)).replaceAll(`${workspace.root}/`, ''));
  }
}

/** Capping comes before the commit, so that long output and keys never reach the journal. */
export async function record(call: Call, run: () => Promise<Outcome>, exact = false): Promise<Recorded> {
  const { turn, name } = call;
  const started = turn.context.now();
  turn.live = true;
  const outcome: Outcome = await orFailure(turn, run);
  turn.context.signal.throwIfAborted();
  const capped = await capResult(turn, name, outcome, exact);
  return { outcome: { ...capped, changed: outcome.changed ?? [] }, ms: Math.max(0, turn.context.now() - started) };
}

export async function look(call: Call, run: () => Promise<Result>, exact = false): Promise<Result> {
  const { outcome, ms } = await call.turn.context.checkpoint(call.name, () => record(call, run, exact));
  spend(call.turn, { ms });
  const { changed: _, ...result } = outcome;
  return result;
}

const recordedSchema = z.object({
  outcome: z.object({
    text: z.string(),
    error: z.boolean().optional(),
    saved: z.string().optional(),
    changed: z.array(z.string()),
  }),
  ms: z.number(),
});

export async function act(
  call: Call,
  run: (key: string) => Promise<Outcome>,
  options: EffectOptions<Recorded>,
): Promise<Result> {
  const { turn, name } = call;
  let ran = false;
  const perform = async ({ key }: { key: string }): Promise<Recorded> => {
    const recorded = await record(call, () => run(key));
    // Committed with the effect, or after a crash its changes would be taken for someone else's.
    await recordFiles(turn, recorded.outcome.changed ?? []);
    ran = true;
    return recorded;
  };
  const stored: unknown = await turn.context.effect(name, perform, options);
  const { data } = recordedSchema.safeParse(stored);
  // `resolve` lets a person record anything as the result.
  if (!data) return { text: `A person confirmed that this happened. Their result: ${JSON.stringify(stored)}` };
  const { changed, ...result } = data.outcome;
  spend(turn, { ms: data.ms });
  if (!ran) await recordFiles(turn, changed);
  return result;
}

/** Makes the workspace's files, as they are now, evidence of this turn. */
export async function recordFiles({ context, workspace }: Turn, names: readonly string[]): Promise<void> {
  for (const name of names) {
    const path = `${workspace.folder}/${name}`;
    const file = await lstat(join(workspace.root, name)).catch(() => undefined);
    // A command can leave a file that the daemon may not read, and that must not wedge the turn.
    const recorded = file ? file.isFile() && context.evidence.file(path) : context.evidence.gone(path);
    await Promise.resolve(recorded).catch((err) =>
      context.log.warn({ err, path }, 'Could not record a file as evidence'),
    );
  }
}

/** Undefined if a person approves, else the result for the model. */
export async function seekApproval({ turn, name }: Call, what: string): Promise<Result | undefined> {
  const { context, workspace } = turn;
  let shown = what;
  // The ledger cuts a long question short, and nobody should approve what they cannot see.
  if (what.length > LONGEST_APPROVAL) {
    const saved = await workspace.saveOutput(`${context.turn}-${name}-approval`, what);
    shown = `Read all of this in ${workspace.folder}/${saved} before you answer.\n${abridge(what, LONGEST_APPROVAL)}`;
  }
  const approved = await context.ask(`${name}-approval`, { what: shown, answer: z.boolean() });
  return approved ? undefined : failed('A person refused this call, and it did not run. Find another way.');
}
