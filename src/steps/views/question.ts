// An open question, with what its answer is bound to.
import { fingerprint } from '../../checkpoint/json.ts';
import type { BlockedEntry, OpenBlock } from '../../checkpoint/ledger/schema.ts';
import type { Block, TaskState } from '../../checkpoint/task-state.ts';
import { MOST_BOUND } from '../evidence/question-files.ts';

export type TaskIdentity = { id: string; createdAt: string };

/** A block's text never changes, so its id stands for it. `seen` is the hash of its files. */
export const digestOf = ({ id, createdAt }: TaskIdentity, block: string, seen: string): string =>
  fingerprint([id, createdAt, block, seen]);

export const identityOf = ({ created: { id }, createdAt }: TaskState): TaskIdentity => ({ id, createdAt });

/** A question of an earlier release names no files, and is bound to those that its task has written. */
export const filesOf = ({ files }: TaskState, block: Block): string[] | undefined =>
  block.seen === undefined ? [...files.keys()].slice(0, MOST_BOUND) : block.files;

/** With the digest that is on record. The daemon brings that up to the files as they stand. */
export function withBinding(state: TaskState, entry: BlockedEntry): OpenBlock {
  const block = state.blocks.get(entry.id);
  if (block?.reason !== 'question') return entry;
  const { file, fileAt, seen = '' } = block;
  const digest = digestOf(identityOf(state), block.id, seen);
  return { ...entry, digest, files: filesOf(state, block), file, fileAt, cut: entry.what !== block.what || undefined };
}

export const isYesOrNo = ({ schema }: Pick<Block, 'schema'>): boolean => Object(schema).type === 'boolean';

/** What a step that is finished by hand yields is then, most often, what later steps take for the answer. */
export const yieldsItsAnswer = (state: TaskState, block: Block): boolean =>
  block.reason === 'question' &&
  state.steps.get(block.step)?.waits?.get(block.name ?? '')?.subject !== undefined &&
  !/^[^[]*#/.test(block.step);
