import { useState } from 'preact/hooks';
import type { HistoryPage, TaskView } from '../api/types.ts';
import { theTask, useLoad } from '../api/use-load.ts';
import { Card } from '../parts/heading.tsx';
import { Await } from '../parts/loading.tsx';
import { useNow } from '../parts/time.tsx';
import { useSession } from '../session.ts';
import { type Axis, axisOf } from './axis.ts';
import { isRestart, type Lane, lanesOf, type Span } from './lanes.ts';

const FIRST_LANES = 30;
const MOST_LANES = 480;
const PENDING_LANES = 3;
/** Of history entries, for each lane. A step makes two at the least. */
const ENTRIES = 20;
const ATTEMPTS: Span['kind'][] = ['ran', 'running', 'failed', 'interrupted'];

/** In columns of a fixed-width font, where a Chinese character takes two. */
const widthOf = (text: string): number => text.replace(/[\u2e80-\uffff]/g, '..').length;

function stretch(axis: Axis, from: number, to: number) {
  return { left: `${axis.place(from) * 100}%`, width: `${(axis.place(to) - axis.place(from)) * 100}%` };
}

function LaneRow({ lane: { step, spans }, axis }: { lane: Lane; axis: Axis }) {
  const { words, formats } = useSession();
  const { kinds, failures } = words.timeline;
  const failed = spans.filter(({ kind }) => kind === 'failed').length;
  const worked = spans.reduce((sum, { kind, from, to }) => sum + (ATTEMPTS.includes(kind) ? to - from : 0), 0);
  const named = ({ kind, from, to }: Span): string =>
    `${kinds[kind]}${to > from ? ` ${formats.duration(to - from)}` : ''}`;
  return (
    <li class={spans.length === 0 ? 'to-come' : undefined}>
      <code class="one-line" title={step}>
        {step}
      </code>
      <span class="track" role="img" aria-label={spans.slice(-20).map(named).join(', ') || words.status.pending}>
        {spans.map((span, index) => (
          <i
            key={index}
            class={`span ${span.kind}`}
            style={stretch(axis, span.from, span.to)}
            title={`${named(span)} · ${formats.exact(span.from)}\n${span.text}`}
          />
        ))}
      </span>
      <small title={failed > 0 ? failures(failed) : undefined}>
        {failed > 0 && <span class="bad">×{failed} </span>}
        {spans.length > 0 && formats.duration(worked)}
      </small>
    </li>
  );
}

function Chart({ task, page, most, onMore }: { task: TaskView; page: HistoryPage; most: number; onMore(): void }) {
  const { words, formats, link } = useSession();
  const { kinds } = words.timeline;
  const history = page.history.toReversed();
  const open = new Set([...task.running, ...[...task.waiting, ...task.blocked].map(({ step }) => step)]);
  const moving = open.size > 0 && task.phase !== 'cancelled' && link !== 'gone';
  const now = useNow(moving && (task.running.length > 0 ? 500 : 5000));
  const last = Date.parse(history.at(-1)?.at ?? task.updatedAt);
  const all = lanesOf(history, moving ? Math.max(now, last) : last, (step) => open.has(step));
  // A step that is open, or was redone, may have begun long before the latest ones.
  const ends = (lane: Lane): number => lane.spans.at(-1)?.to ?? 0;
  const latest = new Set(all.toSorted((a, b) => ends(a) - ends(b)).slice(-most));
  const lanes = all.filter((lane) => latest.has(lane));
  const toCome = task.pending.filter((step) => !all.some((lane) => lane.step === step)).slice(0, PENDING_LANES);

  const rows = [...lanes, ...toCome.map((step) => ({ step, spans: [] }))];

  const spans = lanes.flatMap((lane) => lane.spans);
  const times = spans.flatMap(({ from, to }) => [from, to]);
  const restarts = history
    .filter(isRestart)
    .map(({ at }) => Date.parse(at))
    .filter((at) => times.some((time) => time <= at));
  const axis = axisOf([...times, ...restarts]);
  const drawn = new Set<string>([
    ...spans.map(({ kind }) => kind),
    restarts.length > 0 ? 'restart' : '',
    axis.folds.length > 0 ? 'fold' : '',
  ]);
  const partial = all.length > most || page.cursor !== null;

  return (
    <div
      class="timeline"
      style={{ '--longest': Math.max(8, ...rows.map(({ step }) => widthOf(words.stepTitle(task.type, step)))) }}
    >
      {partial && (
        <p class="hint">
          {words.timeline.partial}{' '}
          {most < MOST_LANES && (
            <button type="button" class="link" onClick={onMore}>
              {words.timeline.earlier}
            </button>
          )}
        </p>
      )}
      <div class="chart">
        <div class="backdrop">
          {axis.folds.map(({ from, to }) => (
            <i key={from} class="fold" style={stretch(axis, from, to)}>
              <span>{formats.duration(to - from).split(' ')[0]}</span>
            </i>
          ))}
          {restarts.map((at) => (
            <i
              key={`r${at}`}
              class="restart"
              style={stretch(axis, at, at)}
              title={`${kinds.restart} · ${formats.exact(at)}`}
            />
          ))}
        </div>
        <ol>
          {rows.map((lane) => (
            <LaneRow key={lane.step} lane={{ ...lane, step: words.stepTitle(task.type, lane.step) }} axis={axis} />
          ))}
        </ol>
      </div>
      {times.length > 0 && (
        <p class="axis">
          <span>{formats.exact(axis.from)}</span>
          <span>+{formats.duration(axis.to - axis.from)}</span>
        </p>
      )}
      <ul class="legend">
        {Object.entries(kinds)
          .filter(([kind]) => drawn.has(kind))
          .map(([kind, name]) => (
            <li key={kind}>
              <span class="sample">
                <i class={kind === 'restart' || kind === 'fold' ? kind : `span ${kind}`} />
              </span>
              {name}
            </li>
          ))}
      </ul>
    </div>
  );
}

export function Timeline({ task }: { task: TaskView }) {
  const { client, words } = useSession();
  const [most, setMost] = useState(FIRST_LANES);
  const loaded = useLoad(
    String(most),
    (signal) => client.get<HistoryPage>(`/tasks/${task.id}/history`, { reverse: true, limit: most * ENTRIES }, signal),
    theTask(task.id),
  );
  return (
    <Card title={words.timeline.title}>
      <Await loaded={loaded}>
        {(page) => <Chart task={task} page={page} most={most} onMore={() => setMost(most * 4)} />}
      </Await>
    </Card>
  );
}
