// Who has answered a question that is for certain users, and who is still awaited.
import type { BlockedEntry } from './schema.ts';

type Terms = Pick<BlockedEntry, 'only' | 'quorum' | 'votes'>;

export const isRestricted = ({ only, quorum }: Terms): boolean => only !== undefined || quorum !== undefined;

export const hasVoted = ({ votes = [] }: Terms, user: string | undefined): boolean =>
  votes.some(({ by }) => by === user);

export const mayAnswer = (terms: Terms, user: string | undefined): boolean =>
  !isRestricted(terms) || (user !== undefined && (terms.only?.includes(user) ?? true));

export function tallyOf({ only, quorum, votes = [] }: Terms): Terms & Pick<BlockedEntry, 'awaited'> {
  if (!isRestricted({ only, quorum })) return {};
  return { only, quorum, votes, awaited: only?.filter((user) => !hasVoted({ votes }, user)) };
}

/** In a line, for a terminal, a brief or a notice. */
export function tallyText({ quorum, votes = [], awaited }: Terms & Pick<BlockedEntry, 'awaited'>): string | undefined {
  const names = awaited?.join(', ');
  if (quorum === undefined) return names && `Only ${names} may answer`;
  const agreed = votes.length > 0 ? ` (${votes.map(({ by }) => by).join(', ')})` : '';
  return `${votes.length} of ${quorum} have said true${agreed}${names ? `; still awaited: ${names}` : ''}`;
}
