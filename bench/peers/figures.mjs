// From figures to tables. A contender is compared only with those of its own kind.

export const KINDS = { server: 'Servers, through their network API', library: 'Libraries, in process' };

const SPEEDS = ['one', 'many', 'long'];

/** Rows of `{ kind, name, one, many, long, resume }`: how many times as quick stepledger is. Above 1, it is ahead. */
export function ratios(results) {
  const named = (wanted) => results.filter(({ name }) => name === wanted);
  const peers = (wanted) => results.filter(({ kind, peer }) => peer && kind === wanted);
  return [
    ['stepledger-serve', 'stepledger, against the best peer', peers('server')],
    ['stepledger', 'stepledger on a folder, against the best peer', peers('library')],
    [
      'stepledger-postgres',
      'stepledger on PostgreSQL, against the best peer on it',
      peers('library').filter(({ store }) => store === 'PostgreSQL'),
    ],
    ['stepledger', 'stepledger on a folder, against the bare loop', named('bare')],
  ].flatMap(([who, name, others]) => {
    const [ours] = named(who);
    const theirs = (figure) => others.map((other) => other[figure]).filter(Boolean);
    const found = [
      ...SPEEDS.map((figure) => [figure, ours?.[figure] / Math.max(...theirs(figure))]),
      ['resume', Math.min(...theirs('resume')) / ours?.resume],
    ].filter(([, value]) => value > 0 && Number.isFinite(value));
    return found.length > 0 ? [{ kind: ours.kind, name, ...Object.fromEntries(found) }] : [];
  });
}

function table(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  return [rows[0], widths.map((width) => '-'.repeat(width)), ...rows.slice(1)].map(line).join('\n');
}

const rounded = (value) => value?.toLocaleString('en-US', { maximumFractionDigits: value < 10 ? 1 : 0 }) ?? '';

function tableOf(results, ratios, work) {
  const columns = [
    ...SPEEDS.map((figure) => [figure, `${work[figure].map((n) => n.toLocaleString('en-US')).join(' × ')} (steps/s)`]),
    ['resume', 'Resume (ms)'],
    ['memory', 'Idle (MB)'],
    ['size', 'Installed (MB)'],
  ].filter(([figure]) => results.some((result) => result[figure]));
  const cells = (row, show) => columns.map(([figure]) => (row[figure] ? show(row[figure]) : ''));
  return table([
    ['Engine', 'Store', 'Syncs each step', ...columns.map(([, heading]) => heading)],
    ...results.map((row) => [`${row.label} ${row.version ?? ''}`.trim(), row.store, row.syncs, ...cells(row, rounded)]),
    ...ratios.map((row) => [row.name, '', '', ...cells(row, (value) => `${value.toFixed(2)}×`)]),
  ]);
}

export function render({ machine, rounds, work, results, ratios, claims, takeover, notes }) {
  const tables = Object.entries(KINDS).flatMap(([wanted, title]) => {
    const [rows, against] = [results, ratios].map((all) => all.filter(({ kind }) => kind === wanted));
    return rows.length > 0 ? [`${title}:`, tableOf(rows, against, work)] : [];
  });
  return [
    `Medians of ${rounds} interleaved round(s). ${machine.cores} × ${machine.cpu}, Node ${machine.node}.`,
    ...tables,
    ratios.length > 0 && 'Above 1×, stepledger is the quicker.',
    claims &&
      `A claim takes ${claims.empty.toFixed(2)} ms, and ${claims.full.toFixed(2)} ms with 100,000 finished tasks.`,
    takeover !== undefined &&
      `A dead daemon's task moves again ${(Math.abs(takeover) / 1000).toFixed(1)} s ${takeover < 0 ? 'before' : 'after'} a full lease has passed.`,
    notes.join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
