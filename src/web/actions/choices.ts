// From the actions that the daemon offers to the things that a person can choose.
import type { Block, OfferedAction, TaskView } from '../api/types.ts';
import { nameOf } from '../forms/controls.tsx';
import { shapeOf } from '../forms/shape.ts';
import { lookUp, type Words } from '../words/en.ts';

export interface Choice {
  task: TaskView;
  offer: OfferedAction;
  /** The one that it ends: also a question that `complete` or `skip` overrides. */
  block?: Block;
  button: string;
  label: string;
  summary: string;
}

const MOST_ANSWER_BUTTONS = 4;

/** The daemon offers these for one step as an example. They take any other, and it refuses what doesn't fit. */
export function offersFor({ actions }: TaskView, step: string, names: string[]): OfferedAction[] {
  return names.flatMap((name) => {
    const offers = actions.filter(({ action }) => action === name);
    const own = offers.filter(({ body }) => body.step === step);
    if (own.length > 0) return own;
    return offers
      .slice(0, 1)
      .map((offer) => ({ ...offer, body: { step }, block: undefined, command: '', summary: '' }));
  });
}

function blockOf({ blocked }: TaskView, { action, block, body }: OfferedAction): Block | undefined {
  if (block !== undefined) return blocked.find(({ id }) => id === block);
  if (action !== 'complete' && action !== 'skip') return undefined;
  return blocked.find(({ step, reason }) => step === body.step && reason === 'question');
}

/** One for each offer, but a question with a few fixed answers has one for each of those. */
export function choicesOf(task: TaskView, offer: OfferedAction, words: Words): Choice[] {
  const { action, body } = offer;
  const block = blockOf(task, offer);
  const exact = [block?.reason, action, body.happened].filter((part) => part !== undefined).join(' ');
  const which = block?.events ? body.name : body.result;
  const named = lookUp(words.action.labels, exact) ?? lookUp(words.action.labels, action) ?? offer.summary;
  const [label, summary] =
    body.undo === false
      ? [words.effectsOf.stopUndoing, words.effectsOf.stopUndoingHint]
      : [which === undefined ? named : `${named} · ${nameOf(which, words)}`, offer.summary];
  const plain = { task, offer, block, label, summary, button: label };
  const shape = action === 'answer' ? shapeOf(block?.schema) : undefined;
  if (shape?.kind !== 'choice' || shape.values.length === 0 || shape.values.length > MOST_ANSWER_BUTTONS) {
    return [plain];
  }
  const fixed = shape.values.map((value) => {
    const button = value === true && shape.values.length === 1 ? words.form.goOn : nameOf(value, words);
    // The offered command holds a sample answer, which may be the opposite of this one.
    const answer = { ...offer, body: { ...body, value }, command: '' };
    return { ...plain, offer: answer, button, label: words.action.answerWith(button) };
  });
  return shape.others.length > 0 ? [...fixed, { ...plain, button: words.action.otherAnswer }] : fixed;
}
