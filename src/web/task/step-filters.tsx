import { useEffect, useState } from 'preact/hooks';
import type { StepView } from '../api/types.ts';
import { SearchBox } from '../parts/search-box.tsx';
import { refine } from '../place.ts';
import { useSession } from '../session.ts';

export type StepFilter = { search: string; status: string };

const STATES: StepView['status'][] = ['failed', 'blocked', 'running', 'waiting', 'pending', 'done', 'skipped'];
/** Each search has the daemon read the task's journal. */
const TYPING_PAUSE = 250;

export function stepFilterIn(query: URLSearchParams): StepFilter {
  return { search: query.get('search') ?? '', status: STATES.find((name) => name === query.get('status')) ?? '' };
}

export function StepFilters({ id, filter: { search, status } }: { id: string; filter: StepFilter }) {
  const { finding, status: names } = useSession().words;
  const [typed, setTyped] = useState<string>();
  const set = (change: Partial<StepFilter>): void =>
    refine(`/tasks/${id}/steps`, { search: typed ?? search, status, ...change });
  useEffect(() => {
    if (typed === search) setTyped(undefined);
    const timer = typed === undefined || typed === search ? undefined : setTimeout(set, TYPING_PAUSE, {});
    return () => clearTimeout(timer);
  }, [typed, search, status]);
  return (
    <search class="filters">
      <SearchBox label={finding.search} value={typed ?? search} onChange={setTyped} />
      <select
        aria-label={finding.state}
        value={status}
        onChange={({ currentTarget }) => set({ status: currentTarget.value })}
      >
        <option value="">{finding.anyState}</option>
        {STATES.map((name) => (
          <option key={name} value={name}>
            {names[name]}
          </option>
        ))}
      </select>
    </search>
  );
}
