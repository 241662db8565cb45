// Reads tasks from a daemon or, when there is none, straight from the home.
import type { Summary } from '../checkpoint/ledger/schema.ts';
import type { HealthReply } from '../http/types.ts';
import { withDaemon } from './connect.ts';
import type { Row, Shown } from './describe.ts';
import { Failure, misuse } from './failure.ts';
import { type Found, findDaemon, NO_TASK, Unanswered } from './find-daemon.ts';
import type { Gathered } from './pages.ts';
import type { Place } from './place.ts';
import { daemonSource, type Filter, type TaskSource } from './task-source.ts';

export interface Tasks extends Pick<TaskSource, 'history' | 'logs'> {
  /** The daemon that answers, if one does. */
  found?: Found;
  /** What is known of the daemons that live, if any do. */
  health?: HealthReply;
  /** Set if a process holds the home and does not answer. */
  unanswered?: Unanswered;
  /** Every match, unless `limit` says otherwise. */
  list(filter: Filter): Promise<Gathered<Row>>;
  get(id: string): Promise<Shown>;
}

/** Short, since a reader can do without a daemon. */
const READER_PATIENCE = 2000;
const NEEDS_A_DAEMON = ['queued', 'working', 'waiting'];

/** The daemons that run every task, less one that this command opened for itself. */
export function daemonsOf(health: HealthReply | undefined): NonNullable<HealthReply['daemons']> {
  return (health?.daemons ?? []).filter((daemon) => !(health?.only && daemon.id === health.id));
}

/** Whether a daemon will run this task. One that `run` started keeps to its own task and that task's children. */
export function isServed(task: Pick<Summary, 'id' | 'parent'>, health: HealthReply | undefined): boolean {
  if (!health) return false;
  if (!health.only || daemonsOf(health).length > 0) return true;
  return health.only !== NO_TASK && (task.id === health.only || task.parent !== undefined);
}

/** Adds the flags that a daemon would raise, where there is none to raise them. */
export function flagged<Task extends Summary>(task: Task, health: HealthReply | undefined): Omit<Task, 'health'> & Row {
  if (isServed(task, health)) return task;
  if (NEEDS_A_DAEMON.includes(task.phase)) return { ...task, health: 'orphaned' };
  const late = task.phase === 'blocked' && task.blocked.some(({ until }) => Date.parse(until) < Date.now());
  return late ? { ...task, health: 'overdue' } : task;
}

function tasksIn(source: TaskSource, health: HealthReply | undefined): Tasks {
  return {
    health,
    async list(filter) {
      const { items, cursor } = await source.list(filter);
      return { items: items.map((task) => flagged(task, health)), cursor };
    },
    get: async (id) => flagged(await source.get(id), health),
    history: source.history,
    logs: source.logs,
  };
}

export const tasksOf = (found: Found): Tasks => ({ ...tasksIn(daemonSource(found.client), found.health), found });

/** The one way to read tasks. It takes no lock on the home, writes nothing to it, and loads no task file. */
export async function withTasks<Result>(place: Place, use: (tasks: Tasks) => Promise<Result>): Promise<Result> {
  const found = await findDaemon(place, READER_PATIENCE).catch((error) => {
    if (error instanceof Unanswered) return error;
    throw error;
  });
  if (found && !(found instanceof Unanswered)) return use(tasksOf(found));
  const { source, health, close } = await (await import('./stored-tasks.ts')).openStored(place);
  return use({ ...tasksIn(source, health), unanswered: found }).finally(close);
}

/** The id itself if a task has it, else that of the one task whose id starts with it. */
export async function resolveId(tasks: Tasks, given: string, place: Place): Promise<string> {
  const ids = given ? (await tasks.list({ prefix: given.slice(0, 200) })).items.map(({ id }) => id) : [];
  if (ids.includes(given)) return given;
  const [only] = ids;
  if (only && ids.length === 1) return only;
  if (only) {
    const some = ids.slice(0, 8).join(', ') + (ids.length > 8 ? ', …' : '');
    throw misuse(`"${given}" starts the ids of ${ids.length} tasks: ${some}.`, 'Give more of the id.');
  }
  throw new Failure(
    `There is no task "${given}" at ${place.url ?? place.home}.`,
    `\`${place.pasteable('stepledger list')}\` shows those there are; --home chooses another home.`,
  );
}

/** Like `withDaemon`, for a command that needs a daemon for one task. */
export async function withTask<Result>(
  place: Place,
  given: string,
  use: (found: Found, id: string) => Promise<Result>,
): Promise<Result> {
  // Looking first means that a mistyped id, or the wrong folder, opens and makes nothing.
  return withTasks(place, async (tasks) => {
    const id = await resolveId(tasks, given, place);
    return tasks.found ? use(tasks.found, id) : withDaemon(place, (found) => use(found, id));
  });
}
