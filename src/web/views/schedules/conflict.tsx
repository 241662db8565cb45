// Changing a schedule only if it is still as it was read, and telling what has changed if it is not.
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Client } from '../../api/client.ts';
import type { Json, JsonObject, ScheduleView } from '../../api/types.ts';
import { captionsOf, choiceName } from '../../forms/labels.ts';
import { isObject, own, same } from '../../forms/shape.ts';
import { Icon } from '../../parts/icon.tsx';
import { useSession } from '../../session.ts';

/** A schedule as it was read. `settings` is what PUT takes. */
export interface Version {
  etag: string;
  settings: JsonObject;
}

/** With no `now`, it has been deleted. */
export interface Conflict {
  before: Version;
  now?: Version;
}

/** A zone that is only the daemon's is left out, or saving would pin it. */
export function versionOf({
  etag,
  cron,
  timezone,
  timezoneFrom,
  task,
  catchUp,
  overlap,
  paused,
}: ScheduleView): Version {
  const zone = timezoneFrom === 'schedule' && { timezone };
  return { etag, settings: { cron, ...zone, task: task as JsonObject, catchUp, overlap, paused } };
}

/** Replaces it, or with no `body` deletes it. */
export async function change(client: Client, name: string, before: Version, body?: JsonObject) {
  const path = `/schedules/${name}`;
  const options = { body, headers: { 'if-match': before.etag }, accept: 412 };
  if ((await client.send(body ? 'PUT' : 'DELETE', path, options)).ok) return undefined;
  const now = await client.send('GET', path, { accept: 404 });
  return { before, now: now.ok ? versionOf(await now.json()) : undefined } satisfies Conflict;
}

const namesIn = (...objects: JsonObject[]): string[] => [...new Set(objects.flatMap(Object.keys))];

/** Takes each side's changes, and `mine` where both changed a field. An input stays with its type. */
export function merged(before: Json | undefined, mine: Json | undefined, theirs: Json | undefined): Json | undefined {
  if (same(before, mine)) return theirs;
  if (!isObject(mine) || !isObject(theirs) || !same(mine.type, theirs.type)) return mine;
  const fields = namesIn(mine, theirs).map((name) => [
    name,
    merged(own(before, name), own(mine, name), own(theirs, name)),
  ]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

interface Difference {
  path: string[];
  from?: Json;
  to?: Json;
}

function differences(from: Json | undefined, to: Json | undefined, path: string[] = []): Difference[] {
  if (!isObject(from) || !isObject(to)) return same(from, to) ? [] : [{ path, from, to }];
  return namesIn(from, to).flatMap((name) => differences(own(from, name), own(to, name), [...path, name]));
}

export function ConflictNotice({ conflict, advice }: { conflict: Conflict; advice?: string }) {
  const { words, formats } = useSession();
  const { before, now } = conflict;
  const notice = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => notice.current?.scrollIntoView({ block: 'nearest' }), [conflict]);
  function line({ path, from, to }: Difference) {
    const [first, second, ...below] = path;
    const within = second === 'input' && below.length > 0 ? [own(now?.settings.task, 'type'), ...below] : path;
    const scope = (first === 'task' ? within : ['schedule', ...path]).join('.');
    const { label } = captionsOf(path.at(-1) ?? '', { kind: 'json' }, scope, words, formats);
    const shown = (value?: Json) =>
      value === undefined ? words.form.unset : choiceName(value, scope, words).slice(0, 200);
    return (
      <p key={scope}>
        {label}: <del>{shown(from)}</del> <small>{words.conflict.to}</small> <ins>{shown(to)}</ins>
      </p>
    );
  }
  return (
    <div ref={notice} class="notice warn conflict" role="alert">
      <Icon name="alert" />
      <div class="stack tight">
        <b>{now ? words.conflict.changed : words.conflict.deleted}</b>
        {now && differences(before.settings, now.settings).map(line)}
        {now && advice && <p>{advice}</p>}
      </div>
    </div>
  );
}
