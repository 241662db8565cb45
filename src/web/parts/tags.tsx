import { hrefOf } from '../place.ts';
import { useSession } from '../session.ts';

/** Each leads to the tasks that have it. */
export function Tags({ tags = [], most = tags.length }: { tags?: string[]; most?: number }) {
  const { words } = useSession();
  if (tags.length === 0) return null;
  return (
    <span class="tags">
      {tags.slice(0, most).map((tag) => (
        <a key={tag} class="tag" href={hrefOf('/tasks', { tag })}>
          {tag}
        </a>
      ))}
      {tags.length > most && <small>{words.more(tags.length - most)}</small>}
    </span>
  );
}
