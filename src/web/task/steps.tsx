import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { ActionButtons } from '../actions/buttons.tsx';
import { offersFor } from '../actions/choices.ts';
import { ForkDialog, useMayFork } from '../actions/fork.tsx';
import type { StepPage, StepView, TaskView } from '../api/types.ts';
import { theTask, usePages } from '../api/use-load.ts';
import { LogButton } from '../logs/button.tsx';
import { Icon } from '../parts/icon.tsx';
import { Await, Empty, Pager } from '../parts/loading.tsx';
import { Pill } from '../parts/status.tsx';
import { LongText, Value } from '../parts/text.tsx';
import { usePlace } from '../place.ts';
import { useSession } from '../session.ts';
import { EffectLine } from './effects.tsx';
import { EvidenceCheck, EvidenceList } from './evidence.tsx';
import { StepFilters, stepFilterIn } from './step-filters.tsx';

const ACTIONS: Partial<Record<StepView['status'], string[]>> = {
  done: ['redo'],
  skipped: ['redo'],
  failed: ['retry', 'complete', 'skip'],
};

function Detail({ task, view }: { task: TaskView; view: StepView }) {
  const { words, formats, setDialog } = useSession();
  const { steps } = words;
  const { step, status } = view;
  const mayFork = useMayFork(task) && !step.startsWith('undo:');
  const facts: [string, ComponentChildren][] = [
    [steps.error, view.error && <LongText text={view.error} />],
    [steps.redone, view.redone && <LongText text={view.redone} />],
    [steps.stale, view.stale && <LongText text={view.stale} />],
    [words.task.started, view.startedAt && formats.exact(view.startedAt)],
    [steps.finished, view.at && formats.exact(view.at)],
    [steps.evidence, view.evidence.length > 0 && <EvidenceList evidence={view.evidence} />],
    [
      words.task.tabs.effects,
      view.effects.length > 0 && view.effects.map((effect) => <EffectLine key={effect.name} effect={effect} />),
    ],
    [words.task.result, view.result !== undefined && <Value value={view.result} />],
    [words.task.result, view.resultBytes && steps.tooLarge(formats.bytes(view.resultBytes))],
  ];
  return (
    <div class="detail">
      <dl class="facts">
        {facts
          .filter(([, fact]) => fact)
          .map(([name, fact]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{fact}</dd>
            </div>
          ))}
      </dl>
      <div class="buttons">
        <ActionButtons task={task} offers={offersFor(task, step, ACTIONS[status] ?? ['complete', 'skip'])} />
        {mayFork && (
          <button type="button" onClick={() => setDialog(<ForkDialog task={task} step={step} />)}>
            {words.fork.here}
          </button>
        )}
        {view.attempts > 0 && <LogButton id={task.id} step={step} failed={view.error !== undefined} />}
      </div>
    </div>
  );
}

function Step({ task, view }: { task: TaskView; view: StepView }) {
  const { words, formats } = useSession();
  const [open, setOpen] = useState(false);
  const { step, status, summary, error, attempts, redone, stale, startedAt, at } = view;
  // With its name, since that is what a search goes by.
  const title = words.stepTitle(task.type, step);
  return (
    <li class="step">
      <button type="button" class="step-row" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name="down" tone="idle" />
        <span class="what">
          <code>{step}</code>
          {title !== step && <span>{title}</span>}
          <small class="one-line">{error && status !== 'done' ? error : summary}</small>
        </span>
        <span class="pills">
          {attempts > 1 && <span class="tag">{words.steps.attempts(attempts)}</span>}
          {view.tolerated && <span class="tag warn">{words.task.tolerated}</span>}
          {task.done.some((entry) => entry.undone && entry.step === step) && (
            <span class="tag">{words.task.undone}</span>
          )}
          {redone && (
            <span class="tag" title={redone}>
              {words.steps.wasRedone}
            </span>
          )}
          {stale && (
            <span class="tag warn" title={stale}>
              {words.steps.stale}
            </span>
          )}
        </span>
        <small class="took">{startedAt && at && formats.duration(Date.parse(at) - Date.parse(startedAt))}</small>
        <Pill status={status} />
      </button>
      {error && !open && <LogButton failed id={task.id} step={step} />}
      {open && <Detail task={task} view={view} />}
    </li>
  );
}

export function Steps({ task }: { task: TaskView }) {
  const { client, words } = useSession();
  const { id } = task;
  const filter = stepFilterIn(usePlace().query);
  const filtered = Boolean(filter.search || filter.status);
  const paged = usePages(
    JSON.stringify(['steps', id, filter]),
    (cursor, signal) => client.get<StepPage>(`/tasks/${id}/steps`, { ...filter, cursor, limit: 100 }, signal),
    theTask(id),
  );
  return (
    <div class="stack">
      <StepFilters id={id} filter={filter} />
      <EvidenceCheck id={id}>
        <span role="status">{paged.data && words.finding.total(paged.data.total)}</span>
      </EvidenceCheck>
      <Await loaded={paged}>
        {({ steps }) =>
          steps.length === 0 ? (
            <Empty icon="steps" title={filtered ? words.finding.noMatch : words.steps.none} />
          ) : (
            <ol class="card rows">
              {steps.map((view) => (
                <Step key={view.step} task={task} view={view} />
              ))}
            </ol>
          )
        }
      </Await>
      <Pager paged={paged} />
    </div>
  );
}
