// Follows a task until it has ended or only a person can move it.
import { pause, systemClock } from '../base/clock.ts';
import type { TaskView } from '../http/types.ts';
import { taskPath } from './client.ts';
import type { Connection } from './connect.ts';
import type { Row } from './describe.ts';
import { follow } from './follow.ts';
import { hasEnded } from './outcome.ts';
import { fired } from './signals.ts';
import { type Tasks, tasksOf } from './tasks.ts';

export interface Rest {
  task: TaskView;
  /** Descendants that need a person, when the task waits for nothing else. */
  below: Row[];
}

const CHILD_LOOK_MS = 1000;

const needsPerson = ({ phase }: Row): boolean => phase === 'blocked' || phase === 'paused';

/** Empty while anything below the task can still move by itself. */
async function stuckBelow(tasks: Tasks, task: Row): Promise<Row[]> {
  if (task.phase !== 'waiting' || task.waiting.some(({ on }) => on !== 'child')) return [];
  const { items } = await tasks.list({ parent: task.id, phase: ['queued', 'working', 'waiting', 'blocked', 'paused'] });
  const stuck: Row[] = [];
  for (const child of items) {
    const found = needsPerson(child) ? [child] : await stuckBelow(tasks, child);
    if (found.length === 0) return [];
    stuck.push(...found);
  }
  return stuck;
}

/** Undefined if the daemon went, or `signal` fired. */
export async function untilRest(
  connection: Connection,
  id: string,
  signal: AbortSignal,
  show: (task: TaskView) => void,
): Promise<Rest | undefined> {
  const over = new AbortController();
  const until = over.signal;
  void fired(signal).then(() => over.abort());
  let latest: TaskView | undefined;
  let settle: (rest: Rest) => void = () => {};
  const settled = new Promise<Rest>((resolve) => {
    settle = resolve;
  });

  // A daemon that has only just started may be about to end the block: a wait has run out, or a file has come.
  let confirming = false;
  const confirm = async (): Promise<void> => {
    confirming = true;
    await connection.own?.engine.idle();
    const task = await connection.client.get<TaskView>(taskPath(id));
    confirming = false;
    if (needsPerson(task)) settle({ task, below: [] });
  };
  // A child's block does not show in its parent's stream.
  const watchChildren = async (): Promise<void> => {
    while (!until.aborted) {
      await pause(systemClock, CHILD_LOOK_MS, until);
      const task = latest;
      const below = task && !until.aborted ? await stuckBelow(tasksOf(connection), task).catch(() => []) : [];
      if (task && task === latest && below.length > 0) settle({ task, below });
    }
  };

  void watchChildren();
  const ended = follow(connection, id, until, (task) => {
    latest = task;
    if (!needsPerson(task)) show(task);
    else if (!connection.own) settle({ task, below: [] });
    // If the read fails the daemon is going, and the stream's end says so.
    else if (!confirming) confirm().catch(() => {});
    return hasEnded(task);
  });
  try {
    const rest = await Promise.race([settled, ended.then((task) => task && { task, below: [] })]);
    if (rest) show(rest.task);
    return rest;
  } finally {
    over.abort();
  }
}
