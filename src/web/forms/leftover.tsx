import type { Json } from '../api/types.ts';
import { useSession } from '../session.ts';

/** A value from before the schema changed, which no field can show. It would be sent unseen, and refused. */
export function Leftover({ name, value, onRemove }: { name: string; value: Json; onRemove(): void }) {
  const { leftover, form } = useSession().words;
  return (
    <div class="notice warn leftover">
      <p>
        {leftover(name)} <code>{JSON.stringify(value).slice(0, 300)}</code>
      </p>
      <button type="button" class="small" aria-label={`${form.remove} ${name}`} onClick={onRemove}>
        {form.remove}
      </button>
    </div>
  );
}
