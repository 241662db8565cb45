// From figures to targets and tables.

const COLUMNS = {
  one: '1 × 1,000 (steps/s)',
  many: '200 × 20 (steps/s)',
  long: '1 × 10,000 (steps/s)',
  resume: 'Resume (ms)',
  memory: 'Idle (MB)',
  size: 'Installed (MB)',
};

/** Rows of `{ name, value, unit, target, met }`. One whose parts were not all measured is left out. */
export function targets({ results, claims, takeover }) {
  const named = Object.fromEntries(results.map((result) => [result.name, result]));
  const { stepledger: folder, 'stepledger-postgres': database, dbos, bare } = named;
  const peers = results.filter(({ peer }) => peer);
  const best = (pick, figure) => {
    const measured = peers.map((peer) => peer[figure]).filter(Boolean);
    return measured.length > 0 ? pick(...measured) : undefined;
  };
  const atLeast = (name, value, least) => ({ name, value, unit: '×', target: `≥ ${least}`, met: value >= least });
  const atMost = (name, value, most, unit) => ({ name, value, unit, target: `≤ ${most}`, met: value <= most });
  return [
    atLeast('One task, to the fastest peer', folder?.one / best(Math.max, 'one'), 2),
    atLeast('Many tasks, to the fastest peer', folder?.many / best(Math.max, 'many'), 1.5),
    atLeast('One task, to the bare loop', folder?.one / bare?.one, 0.6),
    atLeast('10,000 steps, to the bare loop', folder?.long / bare?.long, 0.6),
    atLeast('Many tasks, to fifty bare loops', folder?.many / bare?.many, 0.3),
    atLeast("The quickest peer's resume time, to ours", best(Math.min, 'resume') / folder?.resume, 1),
    atLeast('PostgreSQL: one task, to DBOS', database?.one / dbos?.one, 1.5),
    atLeast('PostgreSQL: many tasks, to DBOS', database?.many / dbos?.many, 1.5),
    atMost('PostgreSQL: claim time with 100,000 finished tasks, to none', claims?.full / claims?.empty, 1.25, '×'),
    atMost("PostgreSQL: seconds past the lease until a dead daemon's task moves", takeover / 1000, 2, 's'),
  ].filter(({ value }) => Number.isFinite(value));
}

function table(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  return [rows[0], widths.map((width) => '-'.repeat(width)), ...rows.slice(1)].map(line).join('\n');
}

export function render({ machine, rounds, results, claims, targets, notes }) {
  const rounded = (value) => value?.toLocaleString('en-US', { maximumFractionDigits: value < 10 ? 1 : 0 }) ?? '';
  const figures = results.map((result) => [
    `${result.name} ${result.version ?? ''}`.trim(),
    result.store,
    ...Object.keys(COLUMNS).map((figure) => rounded(result[figure])),
  ]);
  const verdicts = targets.map(({ name, value, target, met }) => [name, value.toFixed(2), target, met ? 'yes' : 'NO']);
  return [
    `Medians of ${rounds} interleaved round(s). ${machine.cores} × ${machine.cpu}, Node ${machine.node}.`,
    table([['Engine', 'Store', ...Object.values(COLUMNS)], ...figures]),
    claims &&
      `A claim takes ${claims.empty.toFixed(2)} ms, and ${claims.full.toFixed(2)} ms with 100,000 finished tasks.`,
    verdicts.length > 0 && table([['Comparison', 'Measured', 'Target', 'Met'], ...verdicts]),
    notes.join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
