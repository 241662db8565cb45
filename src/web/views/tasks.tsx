// The list. The daemon searches and filters, and the page holds fifty rows however many tasks there are.
import { useEffect, useState } from 'preact/hooks';
import { queryOf } from '../api/client.ts';
import { useDefinitions, useMay } from '../api/definitions.tsx';
import type { Phase, TaskPage } from '../api/types.ts';
import { anyTask, usePages } from '../api/use-load.ts';
import { Heading } from '../parts/heading.tsx';
import { Icon } from '../parts/icon.tsx';
import { Await, Empty, Pager } from '../parts/loading.tsx';
import { SearchBox } from '../parts/search-box.tsx';
import { TaskRows } from '../parts/task-rows.tsx';
import { hrefOf, refine } from '../place.ts';
import { useSession } from '../session.ts';
import { lookUp } from '../words/en.ts';
import { BulkDialog } from './bulk.tsx';

const FILTERS = ['search', 'phase', 'health', 'type', 'tag', 'schedule', 'parent'] as const;
type Filter = Record<(typeof FILTERS)[number], string>;
const PHASES: Phase[] = ['queued', 'working', 'waiting', 'blocked', 'paused', 'done', 'failed', 'cancelled'];
const TYPING_PAUSE = 150;

function Filters({ filter }: { filter: Filter }) {
  const { words } = useSession();
  const types = useDefinitions().data?.types.map(({ name }) => name) ?? [];
  const [typed, setTyped] = useState<Partial<Filter>>();
  const set = (change: Partial<Filter>): void => refine('/tasks', { ...filter, ...typed, ...change });
  useEffect(() => {
    if (typed === undefined) return;
    if (queryOf({ ...filter, ...typed }) === queryOf(filter)) return setTyped(undefined);
    const timer = setTimeout(() => set({}), TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [typed, filter]);
  const shown = { ...filter, ...typed };

  function select(name: 'phase' | 'health' | 'type', any: string, values: string[]) {
    const label = (value: string): string =>
      name === 'type'
        ? words.typeTitle(value)
        : value
            .split(',')
            .map((one) => lookUp(words.status, one) ?? words.tasks.ok)
            .join(', ');
    return (
      <select
        aria-label={words.tasks[name]}
        value={filter[name]}
        onChange={({ currentTarget }) => set({ [name]: currentTarget.value })}
      >
        {/* The address may hold a value that is not on offer, such as several phases. */}
        {[...new Set(['', ...values, filter[name]])].map((value) => (
          <option key={value} value={value}>
            {value ? label(value) : any}
          </option>
        ))}
      </select>
    );
  }

  return (
    <search class="filters">
      <SearchBox
        label={words.tasks.search}
        value={shown.search}
        onChange={(search) => setTyped({ ...typed, search })}
      />
      {select('phase', words.tasks.anyPhase, PHASES)}
      {select('health', words.tasks.anyHealth, ['ok', 'stalled', 'overdue'])}
      {select('type', words.tasks.anyType, types)}
      <input
        class="by-tag"
        autocapitalize="off"
        aria-label={words.rows.tags}
        placeholder={words.rows.tags}
        value={shown.tag}
        onInput={({ currentTarget }) => setTyped({ ...typed, tag: currentTarget.value })}
      />
      {(['schedule', 'parent'] as const)
        .filter((name) => filter[name])
        .map((name) => (
          <button key={name} type="button" title={words.form.remove} onClick={() => set({ [name]: '' })}>
            {words.tasks[name]} <code>{filter[name]}</code> <Icon name="cross" />
          </button>
        ))}
    </search>
  );
}

export function Tasks({ query }: { query: URLSearchParams }) {
  const { client, words, link, setDialog } = useSession();
  const may = useMay();
  const filter = Object.fromEntries(FILTERS.map((name) => [name, query.get(name) ?? ''])) as Filter;
  const tag = filter.tag
    .split(/[\s,，、]/)
    .filter(Boolean)
    .join();
  const asked = Object.fromEntries(
    Object.entries({ ...filter, search: filter.search.trim(), tag }).filter(([, value]) => value),
  );
  const key = queryOf(asked);
  const paged = usePages(
    key,
    (cursor, signal) => client.get<TaskPage>('/tasks', { ...asked, cursor }, signal),
    anyTask,
  );
  const none = key ? (
    <Empty icon="list" title={words.tasks.noMatch}>
      <a class="button" href={hrefOf('/tasks')}>
        {words.tasks.clear}
      </a>
    </Empty>
  ) : (
    <Empty icon="steps" title={words.tasks.none} hint={words.tasks.noneHint}>
      {may('createTask') && (
        <a class="button" href={hrefOf('/new')}>
          {words.nav.start}
        </a>
      )}
    </Empty>
  );
  return (
    <div class="stack">
      <Heading title={words.nav.tasks}>
        {may('bulk') && (
          <button type="button" disabled={link === 'gone'} onClick={() => setDialog(<BulkDialog filter={asked} />)}>
            <Icon name="list" /> {words.bulk.open}
          </button>
        )}
      </Heading>
      <Filters filter={filter} />
      <Await loaded={paged}>{({ tasks }) => (tasks.length > 0 ? <TaskRows tasks={tasks} /> : none)}</Await>
      <Pager paged={paged} />
    </div>
  );
}
