import { exactly, type Lookup, wordsOf } from './pattern.ts';

const graded = (words: string): RegExp =>
  new RegExp(
    `^(?:(?:priority|prio|severity|pri)[ :/_-]{0,3})?(?:\\d ?[-.] ?)?${exactly(words).source.slice(1, -1)}(?:[ -]priority)?$`,
    'i',
  );

/** A priority cell, or a label that is one. What is not here is ordinary. */
export const PRIORITIES: Lookup<number> = [
  [
    2,
    graded(
      'highest blocker critical urgent immediate showstopper very_high [ps]0 sev[-_]?[01] 最高 紧急 致命 非常高 höchste',
    ),
  ],
  [1, graded('high important [ps]1 sev[-_]?2 高 严重 重要 hoch')],
  [-1, graded('low lowest trivial minor [ps][45] 低 最低 轻微 niedrig niedrigste')],
];

/** A status that says only that somebody has had the idea. */
export const BACKLOG = wordsOf(
  '(?<!sprint_(?:\\d+_)?)backlog triage icebox unscheduled someday ideas? wishlist',
  '需求池 积压 待排期 待规划',
);

export const DEFECT = wordsOf('bugs? defect incident regression fehler', '缺陷 故障');
