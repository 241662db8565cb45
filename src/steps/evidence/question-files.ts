// The files that a question is about. An answer is bound to them as the person saw them.
import { fingerprint, sha256 } from '../../checkpoint/json.ts';
import type { Evidence } from '../../checkpoint/records.ts';
import { type Block, evidenceOf } from '../../checkpoint/task-state.ts';
import type { Agenda } from '../plan/agenda.ts';
import { statesOf } from '../plan/invalidate.ts';
import { dependsOn, type Node } from '../plan/nodes.ts';
import type { Recorder } from '../plan/recorder.ts';
import type { HomeFiles } from './home-files.ts';

export const MOST_BOUND = 20;
/** A larger file goes by its size and time, so that a look at a task never waits for a long read. */
export const HASHED_UP_TO = 2 ** 20;

export const pathsIn = (evidence: readonly Evidence[]): string[] =>
  evidence.flatMap((piece) => ('file' in piece ? piece.file : []));

/** What the node rests on, nearest first. A turn, and a worker's step, also rests on those before it. */
function* needsOf({ nodes }: Agenda, node: Node): Generator<Node> {
  if (node.definition.kind === 'loop' || node.definition.kind === 'outside') yield node;
  const above = [node];
  for (let at = Math.min(node.index, nodes.length) - 1; at >= 0; at--) {
    const need = nodes[at] as Node;
    if (!above.some((other) => dependsOn(other, need))) continue;
    above.push(need);
    yield need;
  }
}

/** The step's `own` files, and then those of the steps that it needs, unless theirs are expected to change. */
export function filesAbout(task: Recorder, agenda: Agenda, node: Node, own: readonly string[] = []): string[] {
  const paths = new Set(own);
  for (const need of needsOf(agenda, node)) {
    if (paths.size >= MOST_BOUND) break;
    const steps = need.definition.ifStale === 'keep' ? [] : statesOf(task, need, true);
    for (const step of steps.slice(-MOST_BOUND).reverse())
      if (step.status === 'done') for (const path of pathsIn(evidenceOf(step))) paths.add(path);
  }
  return [...paths].slice(0, MOST_BOUND);
}

export function markOf(files: HomeFiles, path: string): string {
  try {
    const stat = files.stat(path);
    if (stat?.kind !== 'file') return 'missing';
    return stat.size > HASHED_UP_TO
      ? `${stat.size}:${stat.mtimeMs}`
      : sha256(files.disk.readSync(files.absolute(path)));
  } catch {
    return 'unreadable';
  }
}

/** One hash of the files as they stand. `marks` spares a second look at a file that several questions share. */
export function seenIn(files: HomeFiles, paths: readonly string[] = [], marks = new Map<string, string>()): string {
  for (const path of paths) if (!marks.has(path)) marks.set(path, markOf(files, path));
  return paths.length === 0 ? '' : fingerprint(paths.map((path) => [path, marks.get(path)]));
}

/** Puts a change of the question's files on record, which voids its votes and has a new notice sent. */
export function revise(
  task: Recorder & { files: HomeFiles },
  block: Block,
  seen = seenIn(task.files, block.files),
): void {
  if (block.seen !== undefined && block.seen !== seen)
    task.record({ t: 'revised', step: block.step, id: block.id, seen });
}
