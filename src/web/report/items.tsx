import { useState } from 'preact/hooks';
import type { Report } from '../api/types.ts';
import { SearchBox } from '../parts/search-box.tsx';
import { useSession } from '../session.ts';
import { Card } from './card.tsx';
import { type Desk, Item, SECTIONS } from './item.tsx';
import type { Line } from './use-report.ts';

const AT_FIRST = 25;
const AT_A_TIME = 100;

function Some({ lines, desk }: { lines: Line[]; desk: Desk }) {
  const { report } = useSession().words;
  const [most, setMost] = useState(AT_FIRST);
  return (
    <>
      <ul>
        {lines.slice(0, most).map((line, index) => (
          <Item key={line.id ?? index} line={line} desk={desk} />
        ))}
      </ul>
      {lines.length > most && (
        <button type="button" class="link more" onClick={() => setMost(most + AT_A_TIME)}>
          {report.showMore(lines.length - most)}
        </button>
      )}
    </>
  );
}

export function Checks({ report: { check = [] }, desk }: { report: Report; desk: Desk }) {
  const { words } = useSession();
  const { report } = words;
  return (
    <Card
      title={report.check}
      count={check.length}
      warn={check.length > 0}
      head={<p class="hint">{check.length > 0 ? report.checkHint : report.noChecks}</p>}
    >
      <Some lines={check} desk={desk} />
    </Card>
  );
}

export function Items({ report: { items, empty }, desk }: { report: Report; desk: Desk }) {
  const { words, formats } = useSession();
  const { report } = words;
  const [search, setSearch] = useState('');
  const terms = search.toLowerCase().split(/\s+/);
  const found = items
    .filter(({ text, owner, project, key, source }) => {
      const all = [text, owner, project, key, source.file].join('\n').toLowerCase();
      return terms.every((term) => all.includes(term));
    })
    .sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
  return (
    <Card
      title={report.items}
      count={items.length}
      head={
        <>
          {items.length > 0 && <SearchBox label={report.search} value={search} onChange={setSearch} />}
          {found.length === 0 && (
            <p class="hint">{items.length > 0 ? report.noMatch : (empty?.note ?? report.noItems)}</p>
          )}
        </>
      }
    >
      {SECTIONS.map((name) => {
        const lines = found.filter(({ section }) => section === name);
        return (
          lines.length > 0 && (
            <section key={name} aria-label={report.sections[name]}>
              <h3>
                {report.sections[name]} <small>{formats.number(lines.length)}</small>
              </h3>
              <Some lines={lines} desk={desk} />
            </section>
          )
        );
      })}
    </Card>
  );
}
