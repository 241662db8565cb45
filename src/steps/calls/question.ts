// The terms of a question: who may answer it, and the file that it shows.
import { z } from 'zod';
import { Fatal } from '../../base/errors.ts';
import type { Json, RecordOf } from '../../checkpoint/records.ts';
import type { Wait } from '../../checkpoint/task-state.ts';
import type { AskOptions } from '../define/context.ts';
import { filesAbout, markOf, pathsIn, seenIn } from '../evidence/question-files.ts';
import type { Attempt } from './attempt.ts';

const votersSchema = z.object({
  only: z.array(z.string().trim().min(1)).min(1).max(1000).optional(),
  quorum: z.int().min(1).optional(),
});

export function votersOf(name: string, options: AskOptions<unknown>, schema: Json | undefined) {
  const { data, error } = votersSchema.safeParse(options);
  if (error)
    throw new Fatal(`The question "${name}" takes a list of users' names as only, and a number from 1 as quorum`);
  const only = data.only && [...new Set(data.only)];
  const { quorum } = data;
  if (quorum !== undefined && Object(schema).type !== 'boolean')
    throw new Fatal(`The question "${name}" has a quorum, so its answer must be z.boolean()`);
  if (quorum !== undefined && only && quorum > only.length)
    throw new Fatal(`The question "${name}" has a quorum of ${quorum}, which ${only.join(', ')} cannot reach`);
  return { only, quorum };
}

export function bindingOf(
  { task, agenda, unit, seen }: Attempt,
  file: string | undefined,
): Pick<RecordOf<'blocked'>, 'file' | 'files' | 'seen'> {
  const files = filesAbout(task, agenda, unit.node, [
    ...(file === undefined ? [] : [file]),
    ...pathsIn(seen).reverse(),
  ]);
  return { file, files: files.length > 0 ? files : undefined, seen: seenIn(task.files, files) };
}

/**
 * Whether the file is still what the answer was given to, or what this step has made of it since. If so it becomes
 * the step's evidence, so that a later edit has it ask again. A no needs no such cover.
 */
export async function answerCovers(attempt: Attempt, { ended }: Wait, file: string): Promise<boolean> {
  const { files, state } = attempt.task;
  if (ended?.result === false) return true;
  // In this order, an edit between the two looks cannot pass for what was approved.
  const piece = await files.hash(file);
  const isOwn = piece && state.files.get(file)?.left.get(attempt.step.id) === piece.sha256;
  if (isOwn) return true;
  if (ended?.shown !== undefined && ended.shown !== markOf(files, file)) return false;
  if (piece && !pathsIn(attempt.seen).includes(file)) attempt.seen.push(piece);
  return true;
}
