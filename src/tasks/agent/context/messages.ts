// A round as messages.
import type { ModelMessage } from '../../../steps/define/model-port.ts';
import type { Round } from '../state.ts';
import { enclose } from './text.ts';

export const fromUser = (texts: (string | undefined)[]): ModelMessage[] =>
  texts.flatMap((text) => (text ? { role: 'user' as const, text } : []));

export function messagesOf({ told, shown, model, reasoning, text, calls, results, nudge }: Round): ModelMessage[] {
  const answers = calls.map(({ id, name }, index): ModelMessage => {
    return { role: 'tool', id, name, text: results[index]?.text ?? '', error: results[index]?.error };
  });
  return [
    ...fromUser([told && enclose('user', told), ...(shown?.texts ?? [])]),
    { role: 'assistant', text, calls, reasoning, model },
    ...answers,
    ...fromUser([nudge]),
  ];
}

/** For people and other models, to whom its reasoning does not go. */
export const plainMessagesOf = (round: Round): ModelMessage[] =>
  messagesOf({ ...round, shown: undefined, reasoning: undefined });
