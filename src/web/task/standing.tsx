// What a person should know of a task, though it needs nothing of them: its waits, its ending, what it went on without.
import type { TaskView } from '../api/types.ts';
import { LogButton } from '../logs/button.tsx';
import { LongText } from '../parts/text.tsx';
import { When } from '../parts/time.tsx';
import { hrefOf } from '../place.ts';
import { useSession } from '../session.ts';
import { Failures } from './failures.tsx';
import { Need } from './need.tsx';
import { someOf } from './step-names.ts';

type Wait = TaskView['waiting'][number];

/** A step's own waits are part of its work, and the ledger's columns have them. */
const ORDINARY: Wait['on'][] = ['sleep', 'child', 'worker'];
const MOST_WAITS = 4;

function Waits({ task: { id, waiting } }: { task: TaskView }) {
  const { words, formats } = useSession();
  const alike = new Map<string, [Wait, ...Wait[]]>();
  for (const wait of waiting.filter(({ on }) => !ORDINARY.includes(on))) {
    if (!alike.get(wait.what)?.push(wait)) alike.set(wait.what, [wait]);
  }
  return [...alike.values()].slice(0, MOST_WAITS).map((waits) => {
    const [{ on, step, what, until, task: other }] = waits;
    const facts = (
      <>
        {until && <When at={until} phrase={(when) => `${formats.moment(until)} · ${when}`} />}
        {on === 'retry' && <LogButton failed id={id} step={step} />}
        {other && <a href={hrefOf(`/tasks/${other}`)}>{other}</a>}
      </>
    );
    const steps = someOf([...new Set(waits.map((wait) => wait.step))], words);
    const tone = on === 'start' || on === 'limit' ? 'busy' : 'warn';
    return (
      <Need
        key={`${on} ${step}`}
        {...{ facts, tone }}
        title={words.standing.on[on]}
        step={on === 'start' ? null : steps}
      >
        {on !== 'start' && <LongText text={what} lines={3} />}
      </Need>
    );
  });
}

function Ending({ task }: { task: TaskView }) {
  const { words } = useSession();
  const { standing } = words;
  const { ending, pending, counts, phase } = task;
  // A task whose undoing was stopped has no ending any more.
  if (!ending || pending.length === 0 || phase === 'cancelled') {
    const undone = task.done.filter((entry) => entry.undone).map(({ step }) => step);
    return undone.length === 0 ? null : (
      <Need tone="idle" title={standing.undone} step={someOf(undone, words)}>
        <p>{standing.undoneHint}</p>
      </Need>
    );
  }
  const undoing = pending.some((step) => step.startsWith('undo:'));
  const offers = task.actions.filter(({ body }) => undoing && body.undo === false);
  return (
    <Need {...{ task, offers }} tone="busy" title={undoing ? standing.undoing : standing.cleaning}>
      <p>{standing.left(someOf(pending, words, counts.pending))}</p>
      <p>{standing.thenEnds(words.status[ending.outcome])}</p>
    </Need>
  );
}

function Tolerated({ task }: { task: TaskView }) {
  const { standing } = useSession().words;
  const { tolerated: failures, counts, error, ending } = task;
  if (!failures) return null;
  // While another step is stuck, a plain retry is for that one.
  const stuck = error || ending || task.health === 'stalled' || task.waiting.some(({ on }) => on === 'retry');
  const offers = task.actions.filter(({ action, block }) => action === 'retry' && !block && !stuck);
  const all = counts.tolerated ?? failures.length;
  return (
    <Need
      {...{ task, offers }}
      first={standing.retryThem}
      tone="warn"
      title={standing.tolerated(all)}
      facts={standing.toleratedHint}
    >
      <Failures {...{ task, failures }} partial={all > failures.length} actions={ending ? [] : ['retry', 'complete']} />
    </Need>
  );
}

export function Standing({ task }: { task: TaskView }) {
  return (
    <section class="card standing" aria-label={useSession().words.standing.title}>
      <Ending task={task} />
      <Waits task={task} />
      <Tolerated task={task} />
    </section>
  );
}
