// Answers list queries from memory. Heads are grouped by what queries ask for, so a page costs about its own length.
import type { Summary } from '../ledger/schema.ts';
import { isFinished } from '../task-state.ts';
import { compareText, SortedList } from './sorted-list.ts';
import type { Head, TaskQuery } from './store.ts';

interface Row {
  head: Head;
}
type Place = readonly [time: string, id: string];

const ATTENTION = 'attention';

export const needsAttention = (task: Summary): boolean =>
  task.phase === 'blocked' || task.phase === 'failed' || task.health !== 'ok' || task.blocked.length > 0;

export const wordsOf = (search = ''): string[] => search.toLowerCase().match(/\S+/g) ?? [];

function groupsOf({ summary, cue }: Head): string[] {
  const groups = ['all', `phase ${summary.phase}`, `health ${summary.health}`, `type ${summary.type}`];
  if (summary.schedule !== undefined) groups.push(`schedule ${summary.schedule}`);
  if (summary.parent !== undefined) groups.push(`parent ${summary.parent}`);
  for (const tag of summary.tags ?? []) groups.push(`tag ${tag}`);
  if (needsAttention(summary)) groups.push(ATTENTION);
  if (!isFinished(summary.phase)) groups.push(`code ${JSON.stringify([summary.type, cue.code])}`);
  return groups;
}

const timeIn = (group: string, { summary }: Head): string =>
  group === ATTENTION ? summary.updatedAt : summary.createdAt;

const against = (group: string, head: Head, time: string, id: string): number =>
  compareText(timeIn(group, head), time) || compareText(head.summary.id, id);

const orderOf =
  (group: string) =>
  (a: Row, b: Row): number =>
    against(group, a.head, timeIn(group, b.head), b.head.summary.id);

const codeDiffers = (codes: Record<string, string>, type: string, code: string): boolean =>
  code !== (Object.hasOwn(codes, type) ? codes[type] : '');

function matcher(query: TaskQuery): (head: Head) => boolean {
  const words = wordsOf(query.search);
  return ({ summary: task, cue }) =>
    (query.prefix === undefined || task.id.startsWith(query.prefix)) &&
    (!query.phase || query.phase.includes(task.phase)) &&
    (!query.health || query.health.includes(task.health)) &&
    (query.type === undefined || task.type === query.type) &&
    (query.schedule === undefined || task.schedule === query.schedule) &&
    (query.parent === undefined || task.parent === query.parent) &&
    (!query.attention || needsAttention(task)) &&
    (query.updatedBefore === undefined || task.updatedAt < query.updatedBefore) &&
    (!query.codeOtherThan || (!isFinished(task.phase) && codeDiffers(query.codeOtherThan, task.type, cue.code))) &&
    (!query.tag || query.tag.every((tag) => task.tags?.includes(tag))) &&
    words.every((word) => task.id.toLowerCase().includes(word) || task.goal.toLowerCase().includes(word));
}

function readCursor(cursor: string, order: string): Place {
  const found = /^(\w+) (\S+) (\S+)$/.exec(Buffer.from(cursor, 'base64url').toString());
  if (found?.[1] === order && found[2] && found[3]) return [found[2], found[3]];
  throw new RangeError('That cursor was not issued for this list. Use the one from the page before, or none.');
}

export class HeadIndex {
  readonly #rows = new Map<string, Row>();
  readonly #groups = new Map<string, SortedList<Row>>();

  get(id: string): Head | undefined {
    return this.#rows.get(id)?.head;
  }

  set(head: Head): void {
    const row = this.#rows.get(head.summary.id) ?? { head };
    const before = this.#rows.has(head.summary.id) ? groupsOf(row.head) : [];
    const after = groupsOf(head);
    const stays = before.filter((group) => after.includes(group) && timeIn(group, row.head) === timeIn(group, head));
    for (const group of before) if (!stays.includes(group)) this.#leave(group, row);
    row.head = head;
    for (const group of after) if (!stays.includes(group)) this.#join(group, row);
    this.#rows.set(head.summary.id, row);
  }

  delete(id: string): void {
    const row = this.#rows.get(id);
    if (!row) return;
    for (const group of groupsOf(row.head)) this.#leave(group, row);
    this.#rows.delete(id);
  }

  list(query: TaskQuery): { heads: Head[]; cursor: string | null } {
    const order = query.attention ? ATTENTION : 'all';
    const direction = query.attention ? 1 : -1;
    const after = query.cursor === undefined ? undefined : readCursor(query.cursor, order);
    const matches = matcher(query);
    const found: Row[] = [];
    for (const list of this.#sources(query)) {
      const { items } = list;
      let at = direction > 0 ? 0 : items.length - 1;
      if (after && direction > 0) at = list.count((row) => against(order, row.head, ...after) <= 0);
      else if (after) at = list.count((row) => against(order, row.head, ...after) < 0) - 1;
      // One more than the limit tells whether there is another page.
      const enough = found.length + query.limit + 1;
      for (let row = items[at]; row && found.length < enough; at += direction, row = items[at]) {
        if (matches(row.head)) found.push(row);
      }
    }
    const compare = orderOf(order);
    found.sort((a, b) => direction * compare(a, b));
    const heads = found.slice(0, query.limit).map((row) => row.head);
    const last = found.length > query.limit ? heads.at(-1) : undefined;
    const place = last && `${order} ${timeIn(order, last)} ${last.summary.id}`;
    return { heads, cursor: place ? Buffer.from(place).toString('base64url') : null };
  }

  /** The smallest set of groups, none overlapping, that holds every match. */
  #sources(query: TaskQuery): SortedList<Row>[] {
    if (query.id !== undefined) {
      const only = new SortedList(orderOf('all'));
      const row = this.#rows.get(query.id);
      if (row) only.add(row);
      return [only];
    }
    const lists = (groups: string[]) => [...new Set(groups)].flatMap((group) => this.#groups.get(group) ?? []);
    if (query.attention) return lists([ATTENTION]);
    const choices = [lists(['all'])];
    for (const field of ['phase', 'health', 'type', 'schedule', 'parent'] as const) {
      const wanted = query[field];
      if (wanted !== undefined) choices.push(lists([wanted].flat().map((value) => `${field} ${value}`)));
    }
    for (const tag of query.tag ?? []) choices.push(lists([`tag ${tag}`]));
    const codes = query.codeOtherThan;
    if (codes) {
      const differs = (group: string) => codeDiffers(codes, ...(JSON.parse(group.slice(5)) as [string, string]));
      choices.push(lists([...this.#groups.keys()].filter((group) => group.startsWith('code ') && differs(group))));
    }
    const sizeOf = (choice: SortedList<Row>[]) => choice.reduce((sum, list) => sum + list.size, 0);
    return choices.reduce((best, choice) => (sizeOf(choice) < sizeOf(best) ? choice : best));
  }

  #join(group: string, row: Row): void {
    const list = this.#groups.get(group) ?? new SortedList(orderOf(group));
    list.add(row);
    this.#groups.set(group, list);
  }

  #leave(group: string, row: Row): void {
    const list = this.#groups.get(group);
    list?.delete(row);
    if (list?.size === 0) this.#groups.delete(group);
  }
}
