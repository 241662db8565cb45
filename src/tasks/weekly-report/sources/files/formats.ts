import { LIMITS, type Problem } from './unreadable.ts';

export type Format = 'markdown' | 'text' | 'log' | 'csv' | 'json' | 'html' | 'eml' | 'xlsx' | 'docx' | 'pdf';

const ENDINGS: Readonly<Record<Format, readonly string[]>> = {
  markdown: ['md', 'markdown', 'mdown', 'mdx'],
  text: ['', 'txt', 'text', 'rst'],
  log: ['log'],
  csv: ['csv', 'tsv', 'tab'],
  json: ['json'],
  html: ['html', 'htm'],
  eml: ['eml'],
  xlsx: ['xlsx', 'xlsm'],
  docx: ['docx', 'docm'],
  pdf: ['pdf'],
};

/** Hidden files and folders, Office locks, editors' backups, unfinished downloads and what desktops leave behind. */
const PASSED_OVER =
  /^(?:\.|~\$|~.*\.tmp$|#.*#$)|(?:~|\.(?:swp|tmp|crdownload|part)|:zone\.identifier)$|^(?:thumbs\.db|ehthumbs\.db|desktop\.ini|icon\r|__macosx|\$recycle\.bin|@eadir|system volume information)$/i;

/** `notes 2026.10.26` has no ending. */
const endingOf = (file: string): string => /\.([a-z][a-z\d]*|7z)$/i.exec(file)?.[1]?.toLowerCase() ?? '';

export function formatOf(file: string): Format | undefined {
  const ending = endingOf(file);
  return (Object.keys(ENDINGS) as Format[]).find((format) => ENDINGS[format].includes(ending));
}

export const isPassedOver = (file: string): boolean => file.split('/').some((part) => PASSED_OVER.test(part));

/** What the name and the size alone rule out. */
export function refusalOf(file: string, size: number): Problem | undefined {
  if (size > LIMITS.fileBytes) return { reason: 'too-large' };
  if (formatOf(file)) return undefined;
  const ending = endingOf(file);
  return /^(?:doc|xls)$/.test(ending) ? { reason: 'old-office' } : { reason: 'unsupported', detail: `.${ending}` };
}
