// A Trello board's "Export as JSON". A card's list is its status.
import { z } from 'zod';
import type { Ticket } from '../document.ts';
import { labelOf } from '../prose/label.ts';
import { looseStatusOf } from '../prose/status.ts';
import type { Status } from '../words/statuses.ts';

const text = z.string().catch('');
const flag = z.boolean().catch(false);
const listOf = <Schema extends z.ZodType>(schema: Schema) => z.array(schema).catch([]);

const boardSchema = z.object({
  lists: z.array(z.object({ id: z.string(), name: text, closed: flag })),
  cards: z.array(
    z.object({
      id: text,
      name: text,
      idList: z.string(),
      idMembers: listOf(z.string()),
      labels: listOf(z.object({ name: text })),
      closed: flag,
      due: text,
      dueComplete: flag,
      dateLastActivity: text,
      shortUrl: text,
    }),
  ),
  members: listOf(z.object({ id: z.string(), fullName: text, username: text })),
  actions: listOf(z.unknown()),
});
const moveSchema = z.object({
  date: z.string(),
  data: z.object({ card: z.object({ id: z.string() }), listAfter: z.object({ id: z.string() }) }),
});

function stateOf(list: string): Status | undefined {
  const role = labelOf(list)?.role;
  const headed =
    role === 'done' || role === 'in_progress' || role === 'next' || role === 'risks' || role === 'decisions';
  return looseStatusOf(list) ?? (headed ? role : role === 'noise' ? 'dropped' : undefined);
}

export function readTrello(value: unknown): Ticket[] | undefined {
  const board = boardSchema.safeParse(value).data;
  if (!board) return undefined;
  const lists = new Map(board.lists.map((list) => [list.id, { ...list, state: stateOf(list.name) }]));
  const names = new Map(board.members.map(({ id, fullName, username }) => [id, fullName || username]));
  // Any comment changes a card's last activity, so the day on which it was moved says better when it was finished.
  const moves = board.actions
    .flatMap((action) => moveSchema.safeParse(action).data ?? [])
    .sort((a, b) => (a.date < b.date ? -1 : 1));
  const moved = new Map(moves.map(({ date, data }) => [`${data.card.id} ${data.listAfter.id}`, date]));
  return board.cards.flatMap((card, index): Ticket[] => {
    const list = lists.get(card.idList);
    const state = card.dueComplete && list?.state !== 'dropped' ? 'done' : list?.state;
    if ((card.closed || list?.closed) && state !== 'done') return [];
    return [
      {
        title: card.name,
        place: { row: index + 1 },
        status: state === list?.state ? (list?.name ?? '') : 'Complete',
        state,
        owner: card.idMembers.flatMap((id) => names.get(id) ?? []).join(', '),
        url: card.shortUrl,
        labels: card.labels.map(({ name }) => name).filter(Boolean),
        finished: [moved.get(`${card.id} ${card.idList}`) ?? ''],
        changed: [card.dateLastActivity],
        due: card.due,
      },
    ];
  });
}
