// Linear's CSV export. A team names its own statuses, but each kind of status stamps a column.
import { exactly } from '../words/pattern.ts';
import type { TableAdapter } from './adapter.ts';

export const linear: TableAdapter = {
  fits: (has) => has(/^canceled$/i) && has(/^(?:completed|cycle number)$/i),
  columns: {
    finished: exactly('completed'),
    cancelled: exactly('canceled'),
    archived: exactly('archived'),
    started: exactly('started'),
    sprint: exactly('cycle_number cycle_name'),
  },
  read(cell, { state, owner }) {
    const stamped = cell('finished') ? 'done' : cell('started') ? 'in_progress' : undefined;
    const dropped = cell('cancelled') || (cell('archived') && stamped !== 'done' && state !== 'done');
    return {
      state: dropped ? 'dropped' : stamped === 'done' ? stamped : (state ?? stamped),
      // It names people by their address, which a report should not spread.
      owner: owner?.replace(/@.*/, ''),
      email: owner,
    };
  },
};
