import { useState } from 'preact/hooks';
import { useMay } from '../../api/definitions.tsx';
import type { SchedulePage, ScheduleView } from '../../api/types.ts';
import { anyTask, usePages } from '../../api/use-load.ts';
import { Heading } from '../../parts/heading.tsx';
import { Icon } from '../../parts/icon.tsx';
import { Await, Empty, Pager, Trouble } from '../../parts/loading.tsx';
import { Pill, TaskPills } from '../../parts/status.tsx';
import { Tags } from '../../parts/tags.tsx';
import { When } from '../../parts/time.tsx';
import { hrefOf } from '../../place.ts';
import { useSession } from '../../session.ts';
import { type Conflict, ConflictNotice, change, versionOf } from './conflict.tsx';
import { DeleteSchedule, EditSchedule, RunSchedule } from './dialogs.tsx';
import { describe } from './patterns.ts';
import { Slot } from './timing.tsx';

const MOST_PAST = 5;

/** Runs, and the slots that started none, newest first. */
function Past({ schedule: { runs, gaps, name, timezone } }: { schedule: ScheduleView }) {
  const { words, formats } = useSession();
  const past = [...runs, ...gaps].sort((a, b) => b.slot.localeCompare(a.slot)).slice(0, MOST_PAST);
  return (
    <section aria-label={words.schedules.past}>
      <header class="card-title">
        <h3>{words.schedules.past}</h3>
        {runs.length > 0 && <a href={hrefOf('/tasks', { schedule: name })}>{words.schedules.allRuns}</a>}
      </header>
      {past.length === 0 && <p class="hint">{words.schedules.nonePast}</p>}
      <ul class="slots">
        {past.map((entry) =>
          'id' in entry ? (
            <li key={entry.id}>
              <a href={hrefOf(`/tasks/${entry.id}`)}>{formats.slotIn(entry.slot, timezone).own}</a>
              <TaskPills task={entry} />
            </li>
          ) : (
            <li key={entry.slot}>
              <span>{formats.slotIn(entry.slot, timezone).own}</span>
              <Pill status={entry.outcome} />
              <small class="why">{`${words.schedules.slots(entry.count, entry.more === true)} · ${entry.reason}`}</small>
            </li>
          ),
        )}
      </ul>
    </section>
  );
}

function Schedule({ schedule }: { schedule: ScheduleView }) {
  const { client, feed, link, words, setDialog, announce } = useSession();
  const may = useMay();
  const { name, cron, timezone, timezoneFrom, task, paused, source, upcoming, waiting, warning } = schedule;
  const [error, setError] = useState<unknown>();
  const [conflict, setConflict] = useState<Conflict>();
  const { labels } = words.action;

  function togglePause(): void {
    setError(undefined);
    const version = versionOf(schedule);
    change(client, name, version, { ...version.settings, paused: !paused }).then((met) => {
      setConflict(met);
      // The card is about to go, and its notice with it.
      if (met && !met.now) announce(words.conflict.deleted);
      feed.reset();
    }, setError);
  }
  const button = (label: string | undefined, onClick: () => void) => (
    <button type="button" disabled={link === 'gone'} onClick={onClick}>
      {label}
    </button>
  );

  return (
    <li class="card entry">
      <header>
        <div class="what">
          <h2>
            {name} {paused && <Pill status="paused" />}{' '}
            {source === 'config' && <span class="tag">{words.schedules.fromConfig}</span>}
          </h2>
          <p>{describe(cron, words.locale)}</p>
          <p class="meta">
            <code>{cron}</code>
            <span>{timezoneFrom === 'daemon' ? words.schedules.daemonsZone(timezone) : timezone}</span>
            <span>{words.typeTitle(task.type)}</span>
            {task.goal && <span>{task.goal.slice(0, 200)}</span>}
            <Tags tags={task.tags} />
          </p>
        </div>
        <div class="buttons">
          {may('runSchedule') && button(words.schedules.run, () => setDialog(<RunSchedule name={name} />))}
          {may('putSchedule') && button(paused ? labels.resume : labels.pause, togglePause)}
          {source === 'api' &&
            may('putSchedule') &&
            button(words.schedules.edit, () => setDialog(<EditSchedule schedule={schedule} />))}
          {source === 'api' &&
            may('deleteSchedule') &&
            button(labels.delete, () => setDialog(<DeleteSchedule schedule={schedule} />))}
        </div>
      </header>
      <div class="stack runs">
        {error !== undefined && <Trouble error={error} sent />}
        {conflict && <ConflictNotice conflict={conflict} />}
        {warning && <p class="notice warn">{warning}</p>}
        <div class="columns">
          <section aria-label={words.schedules.upcoming}>
            <header class="card-title">
              <h3>{words.schedules.upcoming}</h3>
            </header>
            {upcoming.length + waiting.length === 0 && <p class="hint">{words.schedules.noneUpcoming}</p>}
            <ul class="slots">
              {[...waiting.slice(0, MOST_PAST), ...upcoming].map((slot) => (
                <li key={slot}>
                  <Slot at={slot} zone={timezone} />
                  {waiting.includes(slot) ? <Pill status="waiting" /> : <When at={slot} />}
                </li>
              ))}
            </ul>
          </section>
          <Past schedule={schedule} />
        </div>
      </div>
    </li>
  );
}

export function Schedules() {
  const { client, words, setDialog } = useSession();
  const may = useMay();
  const { schedules: about } = words;
  // The stream tells of runs, but not of a schedule that someone else has changed.
  const paged = usePages(
    'schedules',
    (cursor, signal) => client.get<SchedulePage>('/schedules', { cursor, limit: 20 }, signal),
    { ...anyTask, every: 5000 },
  );
  return (
    <div class="stack roomy">
      <Heading title={words.nav.schedules} hint={about.hint}>
        {may('putSchedule') && (
          <button type="button" onClick={() => setDialog(<EditSchedule />)}>
            <Icon name="plus" /> {about.add}
          </button>
        )}
      </Heading>
      <Await loaded={paged}>
        {({ schedules }) =>
          schedules.length > 0 ? (
            <ul class="stack">
              {schedules.map((schedule) => (
                <Schedule key={schedule.name} schedule={schedule} />
              ))}
            </ul>
          ) : (
            <Empty icon="clock" title={about.none} hint={about.noneHint} />
          )
        }
      </Await>
      <Pager paged={paged} />
    </div>
  );
}
