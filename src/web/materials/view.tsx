// materials/ by itself, since a first report needs its materials before its task can be made.
import { useId } from 'preact/hooks';
import { useMay } from '../api/definitions.tsx';
import type { FilePage } from '../api/types.ts';
import { useLoad } from '../api/use-load.ts';
import { Heading } from '../parts/heading.tsx';
import { hrefOf, refine } from '../place.ts';
import { useSession } from '../session.ts';
import { Materials } from './materials.tsx';

export function MaterialsView({ query }: { query: URLSearchParams }) {
  const { client, words } = useSession();
  const { materials } = words;
  const may = useMay();
  const id = useId();
  // With no dots as names, which would lead the browser to another route.
  const names = (query.get('folder') ?? '').split(/[/\\]/).map((name) => name.trim());
  const folder = names.filter((name) => !/^\.*$/.test(name)).join('/');
  const { data } = useLoad('folders', (signal) => client.get<FilePage>('/materials', {}, signal));
  const folders = new Set(data?.files.map(({ path }) => path.replace(/\/?[^/]*$/, '')).filter(Boolean));
  const input = folder && JSON.stringify({ folder });
  return (
    <div class="stack">
      <Heading title={materials.title} hint={materials.hint}>
        {may('createTask') && (
          <a class="button primary" href={hrefOf('/new', { type: 'weekly-report', input })}>
            {materials.start}
          </a>
        )}
      </Heading>
      <div class="buttons">
        <label for={id}>{materials.folder}</label>
        <input
          id={id}
          list={`${id}-known`}
          autocapitalize="off"
          placeholder={materials.wholeFolder}
          defaultValue={folder}
          onInput={({ currentTarget }) => refine('/materials', { folder: currentTarget.value })}
        />
        <datalist id={`${id}-known`}>
          {[...folders].map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      </div>
      <Materials folder={folder} />
    </div>
  );
}
