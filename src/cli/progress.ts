// A task's progress as it happens: a line for each finished step and, on a terminal, a bar below them.
import { formatDuration } from '../base/duration.ts';
import type { DoneEntry } from '../checkpoint/ledger/schema.ts';
import type { TaskView } from '../steps/views/schema.ts';
import { clipToWidth } from './columns.ts';
import { fraction, needs, remarksOn, waits } from './describe.ts';
import type { Place } from './place.ts';
import { count, type Line, type Terminal, tint } from './terminal.ts';

const BAR_CELLS = 20;
/** Time left is judged from this many of the latest steps, so that it follows a change of speed. */
const SAMPLES = 20;

type Seen = Pick<TaskView, 'done' | 'blocked' | 'counts' | 'progress'>;

const keyOf = ({ step, at }: DoneEntry): string => `${at} ${step}`;

export class Progress {
  #last: Seen;
  #needs = '';
  #waits = new Set<string>();
  #samples: { at: number; done: number }[] = [];

  constructor(
    private readonly terminal: Terminal,
    private readonly place: Place,
    before: Seen = { done: [], blocked: [], counts: { done: 0, pending: 0 } },
    private readonly now: () => number = Date.now,
  ) {
    this.#last = before;
  }

  /** Prints what is new since the last call, or since `before`. */
  show(task: TaskView): void {
    const lines = [...this.#finished(task), ...this.#newWaits(task), ...this.#newNeeds(task)];
    if (task.progress && task.progress !== this.#last.progress && !this.terminal.live) {
      lines.push(`  ${task.progress}`);
    }
    this.#sample(task);
    this.#last = task;
    if (lines.length > 0) this.terminal.print(...lines);
    this.terminal.footer(clipToWidth(this.#bar(task), this.terminal.columns - 1));
  }

  end(): void {
    this.terminal.footer('');
  }

  #finished(task: TaskView): Line[] {
    const seen = new Set(this.#last.done.map(keyOf));
    const newest = this.#last.done.at(-1)?.at ?? '';
    // When a step is reopened, an older one slides back into the ledger's window of the latest hundred.
    const fresh = task.done.filter((entry) => entry.at >= newest && !seen.has(keyOf(entry)));
    const missed = task.counts.done - this.#last.counts.done - fresh.length;
    return [
      ...(missed > 0 ? [[tint('green', 'done '), tint('dim', `${count(missed, 'step')}, too quickly to list`)]] : []),
      ...fresh.map((entry): Line => {
        const remarks = remarksOn(entry);
        return [tint('green', 'done '), entry.step, ...(remarks ? [tint('dim', `  ${remarks}`)] : [])];
      }),
    ];
  }

  #newWaits(task: TaskView): Line[] {
    const keys = task.waiting.map((entry) => JSON.stringify(entry));
    const fresh = task.waiting.filter((_, index) => !this.#waits.has(keys[index] as string));
    this.#waits = new Set(keys);
    return waits({ ...task, waiting: fresh }, this.now());
  }

  #newNeeds(task: TaskView): Line[] {
    const { health, phase } = task;
    // While other steps go on, a block is told once. At rest all are told again, so as to be the last thing on screen.
    const moving = phase === 'queued' || phase === 'working';
    const blocked = task.blocked.filter(({ id }) => !moving || !this.#last.blocked.some((old) => old.id === id));
    const key = JSON.stringify([health, !moving && [phase, blocked.map(({ id }) => id)]]);
    const changed = key !== this.#needs || (moving && blocked.length > 0);
    this.#needs = key;
    return changed ? needs({ ...task, blocked }, this.place, this.now()) : [];
  }

  #sample({ phase, counts }: TaskView): void {
    const latest = this.#samples.at(-1)?.done;
    // Time spent waiting says nothing of how long steps take.
    if (phase !== 'working' || counts.done < (latest ?? 0)) this.#samples = [];
    else if (counts.done !== latest) {
      this.#samples = [...this.#samples.slice(-SAMPLES), { at: this.now(), done: counts.done }];
    }
  }

  #bar(task: TaskView): string {
    const { done, pending } = task.counts;
    const filled = Math.floor((BAR_CELLS * done) / Math.max(1, done + pending));
    const [first, last] = [this.#samples[0], this.#samples.at(-1)];
    const left = first && last && last.done > first.done && (pending * (last.at - first.at)) / (last.done - first.done);
    return [
      `[${'#'.repeat(filled)}${'-'.repeat(BAR_CELLS - filled)}] ${fraction(task)}`,
      task.phase !== 'working' && task.phase,
      left && `about ${formatDuration(Math.ceil(left / 1000) * 1000)} left`,
      task.running.join(', ') || task.next,
      task.progress,
    ]
      .filter(Boolean)
      .join('  ');
  }
}
