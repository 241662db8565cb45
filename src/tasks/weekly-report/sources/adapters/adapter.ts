import type { Ticket } from '../document.ts';
import type { Cell, Column } from '../tables/header.ts';

/** What one tracker's export means, where that differs from a plain table. */
export interface TableAdapter {
  /** `has` tells whether some column's name matches. */
  fits(has: (name: RegExp) => boolean): boolean;
  /** Its own names for columns. These overrule the common ones. */
  columns: Partial<Record<Column, RegExp>>;
  /** `ticket` is the row as a plain table would have it. */
  read(cell: Cell, ticket: Ticket): Partial<Ticket>;
}
