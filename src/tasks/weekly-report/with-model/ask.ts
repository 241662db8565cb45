// How the report asks a model, and what it believes of the answer.
import type { StepContext } from '../../../steps/define/context.ts';
import type { Model, ModelReply } from '../../../steps/define/model-port.ts';
import type { Input } from '../input.ts';

export type Context = StepContext<Input, unknown>;

/** After this many attempts of the step, the model's fallback takes over. */
const OWN_ATTEMPTS = 3;

export const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();

function modelFor({ input, models, attempt }: Context): Model {
  const model = models.get(input.model);
  return attempt > OWN_ATTEMPTS && model.fallback ? models.get(model.fallback) : model;
}

/** The same for a model and its fallback, so that a checkpoint still fits its question after a change. */
export function contextTokens({ input, models }: Context): number {
  const own = models.get(input.model);
  return Math.min(own.contextTokens, own.fallback ? models.get(own.fallback).contextTokens : own.contextTokens);
}

type Question = { system: string; data: unknown; maxTokens: number; doing: string };

/** The JSON in the reply, or undefined. The call is a checkpoint of this name. */
export async function askForJson(
  context: Context,
  name: string,
  { system, data, maxTokens, doing }: Question,
): Promise<unknown> {
  const { checkpoint, progress, signal } = context;
  const messages = [{ role: 'user' as const, text: JSON.stringify(data) }];
  const reply = await checkpoint(name, () =>
    modelFor(context).generate({ system, messages, maxTokens, signal, onProgress: () => progress(doing) }),
  );
  const { text, warning } = reply as ModelReply;
  if (warning) context.log.warn(warning);
  const json = text.replace(/<think>[\s\S]*?<\/think>/, '');
  try {
    return JSON.parse(json.slice(json.search(/[[{]/), Math.max(json.lastIndexOf('}'), json.lastIndexOf(']')) + 1));
  } catch {
    return undefined;
  }
}

/** A text may reword its source, but may not bring a number, an address or a mention of its own. */
export function addsNoFact(text: string, source: string): boolean {
  const facts = text.match(/\S+:\/\/\S+[^\s.,)]|[\w-]+(?:\.[a-z]{2,})+|@\w+|\d+/g) ?? [];
  return text !== '' && facts.every((fact) => source.includes(fact));
}
