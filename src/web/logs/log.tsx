import type { ComponentChildren } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { useDefinitions } from '../api/definitions.tsx';
import type { TaskView } from '../api/types.ts';
import { saveAs } from '../files/download.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Icon } from '../parts/icon.tsx';
import { Await } from '../parts/loading.tsx';
import { SearchBox } from '../parts/search-box.tsx';
import { hrefOf, refine, usePlace } from '../place.ts';
import { useSession } from '../session.ts';
import { groupOf } from '../task/step-names.ts';
import { useTask } from '../task/use-task.ts';
import { Lines } from './lines.tsx';
import { isLogging, type Line, useLog } from './use-log.ts';

interface Props {
  task: TaskView;
  step?: string;
  /** The time of a failure: the log opens at what was written last before it. */
  at?: string;
  children?: ComponentChildren;
}

const asText = ({ at, step, attempt, text }: Line): string => `${at} ${step} #${attempt} ${text}\n`;

function Log({ task, step, at, children }: Props) {
  const { words } = useSession();
  const { logs } = words;
  const loaded = useLog(task, step);
  const all = loaded.data?.lines ?? [];
  const [search, setSearch] = useState('');
  const [picked, setPicked] = useState<Line>();
  const found = search ? new RegExp(`(${search.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i') : undefined;
  const lines = useMemo(() => (found ? all.filter(({ text }) => found.test(text)) : all), [all, search]);
  const last = at === undefined ? undefined : all.findLast((line) => line.at <= at);
  // A stack's lines come together, and its first says what went wrong.
  const failure = last && all.find((line) => line.at === last.at && line.stream === last.stream);

  function pick(line: Line): void {
    setPicked(line);
    setSearch('');
  }

  return (
    <div class="stack tight">
      <search class="filters">
        <SearchBox label={logs.search} value={search} onChange={setSearch} />
        {children}
      </search>
      <Await loaded={loaded}>
        {({ dropped }) => (
          <>
            {dropped > 0 && <p class="hint">{logs.dropped(dropped)}</p>}
            {lines.length === 0 ? (
              <p class="quote hint">{search ? logs.noMatch : logs.none}</p>
            ) : (
              <Lines
                {...{ lines, found }}
                label={step ? logs.of(step) : logs.title}
                only={step}
                target={search ? lines[0] : (picked ?? failure)}
                onPick={search ? pick : undefined}
              />
            )}
            <p class="meta log-foot">
              <span role={search ? 'status' : undefined}>
                {search ? logs.found(lines.length, all.length) : logs.lines(all.length)}
              </span>
              {isLogging(task) && <span class="pill busy">{logs.live}</span>}
              {all.length > 0 && (
                <button type="button" class="link" onClick={() => saveAs(`${task.id}.log`, new Blob(all.map(asText)))}>
                  <Icon name="download" /> {words.files.download}
                </button>
              )}
            </p>
          </>
        )}
      </Await>
    </div>
  );
}

export function LogTab({ task }: { task: TaskView }) {
  const { words } = useSession();
  const step = usePlace().query.get('step') ?? '';
  const declared = useDefinitions().data?.types.find(({ name }) => name === task.type)?.steps ?? [];
  const known = [...declared.map(({ name }) => name), ...task.done.map((entry) => entry.step), ...task.running];
  // The name of an `each` or a `loop` covers its items or turns.
  const names = new Set([...known.map(groupOf), step].filter(Boolean));
  return (
    <Log task={task} step={step || undefined}>
      <select
        aria-label={words.logs.step}
        value={step}
        onChange={({ currentTarget }) => refine(`/tasks/${task.id}/logs`, { step: currentTarget.value })}
      >
        <option value="">{words.logs.anyStep}</option>
        {[...names].map((name) => (
          <option key={name} value={name}>
            {words.stepTitle(task.type, name)}
          </option>
        ))}
      </select>
    </Log>
  );
}

export function LogDialog({ id, step, at }: { id: string; step: string; at?: string }) {
  const { words, setDialog } = useSession();
  const close = (): void => setDialog(null);
  return (
    <Dialog wide title={words.logs.of(step)}>
      <Await loaded={useTask(id)}>{(task) => <Log {...{ task, step, at }} />}</Await>
      <div class="buttons end">
        <a class="button" href={hrefOf(`/tasks/${id}/logs`)} onClick={close}>
          {words.logs.whole}
        </a>
        <button type="button" onClick={close}>
          {words.close}
        </button>
      </div>
    </Dialog>
  );
}
