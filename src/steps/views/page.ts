import { invalid } from '../../base/errors.ts';
import type { Page } from './schema.ts';

export const badCursor = (message: string): Error =>
  invalid([{ path: ['cursor'], message }], 'Pass the cursor of the page before, or none.');

/** The cursor is a place in the whole list, so that it stays good while the list grows at its end. */
export function pageOf<T>(all: T[], { limit, cursor }: Page, reverse = false): { items: T[]; cursor: string | null } {
  if (cursor !== undefined && !/^\d{1,9}$/.test(cursor)) throw badCursor('It is not one that this route gave');
  const at = cursor === undefined ? (reverse ? all.length : 0) : Number(cursor);
  if (!reverse)
    return { items: all.slice(at, at + limit), cursor: at + limit < all.length ? String(at + limit) : null };
  return { items: all.slice(Math.max(0, at - limit), at).reverse(), cursor: at > limit ? String(at - limit) : null };
}
