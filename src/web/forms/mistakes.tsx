// What is wrong in a form, found by the browser or by the daemon, shown beside its field and in the page's words.
import { useMemo } from 'preact/hooks';
import type { Json, Problem, Said } from '../api/types.ts';
import { useSession } from '../session.ts';
import type { Words } from '../words/en.ts';
import { phrase } from '../words/worded.ts';
import { isLines, type Shape } from './shape.ts';

export type Mistake = NonNullable<Problem['errors']>[number] & {
  said?: { message?: Said };
  /** In place of the message. */
  say?(words: Words): string | undefined;
};

export interface Where {
  /** As the daemon names the field in a refusal. */
  path: string;
  /** As the words name it. */
  scope: string;
  /** The labels that lead to it. */
  trail?: string[];
  errors?: Mistake[];
}

type Box = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

function sayingOf(box: Box): Mistake['say'] {
  const { customError, badInput, valueMissing, rangeUnderflow, rangeOverflow, stepMismatch } = box.validity;
  const { type, min, max } = box as HTMLInputElement;
  return (words) => {
    if (customError) return undefined;
    if (badInput) return type === 'number' ? words.mistakes.number : words.mistakes.unfinished;
    if (valueMissing) return phrase(words, 'zod.required');
    if (rangeUnderflow) return phrase(words, 'zod.at-least', { least: min });
    if (rangeOverflow) return phrase(words, 'zod.at-most', { most: max });
    return stepMismatch && type === 'number' ? words.mistakes.integer : undefined;
  };
}

/** What the browser would say in a bubble: of one field only, and in its own language. */
export const mistakesIn = (form: HTMLFormElement): Mistake[] =>
  [...form.querySelectorAll<Box>('[data-field]:invalid')].map((box) => ({
    field: box.dataset.field ?? '',
    message: box.validationMessage,
    say: sayingOf(box),
  }));

/** Worded at each render, so that it follows a change of language. */
export const wordingOf = ({ message, say, said }: Mistake, words: Words): string =>
  say?.(words) ?? (said?.message && phrase(words, said.message.code, said.message.values)) ?? message;

/** Whether a mistake at this path below the shape has a field of its own. */
function leadsOn(shape: Shape, below: string): boolean {
  if (shape.kind === 'choice') return shape.others.some((other) => leadsOn(other, below));
  if (shape.kind === 'object') return shape.properties.some(({ name }) => `${below}.`.startsWith(`${name}.`));
  return shape.kind === 'list' && !isLines(shape);
}

/** The mistakes that are this field's to show. They go once it is changed, or its row moves. */
export function useMistakes(shape: Shape, value: Json | undefined, { path, errors }: Where): Mistake[] {
  const mine = (errors ?? []).filter(
    ({ field }) => field === path || (field.startsWith(`${path}.`) && !leadsOn(shape, field.slice(path.length + 1))),
  );
  const now = mine.length > 0 ? JSON.stringify([path, value]) : '';
  return useMemo(() => now, [errors]) === now ? mine : [];
}

/** The form reads the `data` of each, to list them by its button. */
export function Mistakes({ mistakes, value, where }: { mistakes: Mistake[]; value?: Json; where: Where }) {
  const { words } = useSession();
  return (
    <>
      {mistakes.map((mistake) => {
        const below = mistake.field.slice(where.path.length + 1);
        const item = Array.isArray(value) ? value[Number(below)] : undefined;
        return (
          <p key={mistake} class="bad mistake" data-of={mistake.field} data-trail={where.trail?.join(' › ')}>
            {below && <code>{typeof item === 'string' ? item.slice(0, 60) : below} </code>}
            {wordingOf(mistake, words)}
          </p>
        );
      })}
    </>
  );
}
