import { sortDocument } from '../../src/tasks/weekly-report/sources/sort-document.ts';
import { parseText } from '../../src/tasks/weekly-report/sources/text/text.ts';

const TODAY = '2026-10-31';

export function sortNotes(text, file = 'notes.md') {
  return sortDocument({ blocks: parseText(text, { markdown: file.endsWith('.md') }) }, { file, today: TODAY });
}

/** Rows are written as cells between bars. */
export function sortRows(...lines) {
  const rows = lines.map((line, at) => ({ cells: line.split('|'), row: at + 1 }));
  return sortDocument({ blocks: [{ kind: 'table', rows }] }, { file: 'export.csv', today: TODAY });
}

export const listed = ({ items }) => items.map(({ section, text }) => `${section}: ${text}`);
export const sectionsOf = (text) => sortNotes(text).items.map(({ section }) => section);
