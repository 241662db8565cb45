// Issues and pull requests, as `gh issue list --json` and `gh pr list --json` print them, or GitHub's and Gitea's APIs give them.
import { z } from 'zod';
import type { Ticket } from '../document.ts';
import { looseStatusOf } from '../prose/status.ts';
import type { Status } from '../words/statuses.ts';
import { closedBy, isBot, revertedBy } from './change.ts';

const text = z.string().catch('');
const named = z
  .union([
    z.string(),
    z.object({ name: text, login: text, title: text }).transform(({ name, login, title }) => name || login || title),
  ])
  .catch('');
const names = z.array(named).optional().catch(undefined);
const person = z
  .object({ login: text, name: text, is_bot: z.boolean().catch(false), type: text })
  .optional()
  .catch(undefined);

const issueSchema = z.object({
  title: z.string(),
  number: z.number().optional().catch(undefined),
  state: text,
  status: text,
  stateReason: text,
  body: text,
  url: text,
  htmlUrl: text,
  author: person,
  user: person,
  assignees: names,
  labels: names,
  milestone: named,
  isDraft: z.boolean().optional().catch(undefined),
  headRefName: text,
  pullRequest: z
    .object({ merged_at: text, merged: z.boolean().catch(false) })
    .optional()
    .catch(undefined),
  mergedAt: z.string().nullish().catch(undefined),
  closedAt: text,
  updatedAt: text,
  createdAt: text,
});
type Issue = z.output<typeof issueSchema>;

/** The APIs spell their fields with underscores, and `gh` mostly does not. */
function camelCased(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [
      name.replace(/_(.)/g, (_all, letter) => letter.toUpperCase()),
      inner,
    ]),
  );
}

function stateOf(issue: Issue, pull: boolean): Status | undefined {
  const status = (issue.state || issue.status).toLowerCase();
  if (status === 'merged' || issue.mergedAt || issue.pullRequest?.merged || issue.pullRequest?.merged_at) return 'done';
  if (status === 'closed' || (!status && issue.closedAt)) {
    const declined = issue.labels?.some((label) => /^(?:won'?t ?fix|duplicate|invalid|stale)$/i.test(label));
    return pull || declined || /not.planned|duplicate/i.test(issue.stateReason) ? 'dropped' : 'done';
  }
  if (issue.labels?.some((label) => /^(?:status\W+)?blocked$/i.test(label))) return 'risks';
  // Without a word of its state, `gh` lists what is open.
  return status === 'open' || !status ? (pull ? 'in_progress' : 'open') : looseStatusOf(status);
}

export function readGithub(values: readonly unknown[]): Ticket[] | undefined {
  const issues = z.array(issueSchema).safeParse(values.map(camelCased)).data;
  if (!issues?.every(({ number, state, status, url }) => number || state || status || url)) return undefined;
  // One merged entry shows that the list is one of pull requests, if `gh` was asked for no field that would.
  const pulls = issues.some(({ state }) => state === 'MERGED') && !issues.some(({ url }) => url);
  return issues.map((issue, index) => {
    const url = issue.htmlUrl || issue.url;
    const pull =
      pulls ||
      /\/pulls?\/\d+$/.test(url) ||
      Boolean(issue.pullRequest ?? issue.headRefName) ||
      issue.isDraft !== undefined ||
      issue.mergedAt !== undefined;
    const author = issue.author ?? issue.user;
    const state = stateOf(issue, pull);
    const bot = author && (author.is_bot || author.type === 'Bot' || isBot(author.login));
    return {
      title: issue.title,
      place: { row: index + 1 },
      status: pull && state === 'done' ? 'merged' : (issue.state || issue.status || 'open').toLowerCase(),
      state,
      owner: pull && author ? author.name || author.login : issue.assignees?.join(', '),
      key: issue.number ? `#${issue.number}` : undefined,
      url,
      repo: /([^/]+)\/(?:issues|pulls?)\/\d+$/.exec(url)?.[1],
      labels: issue.labels,
      sprint: issue.milestone,
      planned: issue.assignees !== undefined,
      finished: [issue.mergedAt || issue.pullRequest?.merged_at || issue.closedAt],
      changed: [issue.updatedAt, issue.createdAt],
      ...(pull && {
        closes: closedBy(issue.body),
        reverts: revertedBy(issue.title, issue.body),
        ...(bot && { bot: true }),
      }),
    };
  });
}

/** Without `--json`, `gh` prints these into a file, between tabs and with no header. */
const PRINTED = [
  /^(?<number>\d+)\t(?<state>OPEN|CLOSED)\t(?<title>[^\t]+)\t(?<labels>[^\t]*)\t(?<updatedAt>\d{4}-[^\t]+)$/,
  /^(?<number>\d+)\t(?<title>[^\t]+)\t(?<headRefName>[^\t]+)\t(?<state>OPEN|CLOSED|MERGED|DRAFT)\t(?<createdAt>\d{4}-[^\t]+)$/,
];

/** Undefined if the text is not such a list. */
export function readPrintedList(text: string): Ticket[] | undefined {
  const form = PRINTED.find((pattern) => pattern.test(text.slice(0, 2000).split('\n', 1)[0] ?? ''));
  const rows =
    form &&
    text
      .trimEnd()
      .split('\n')
      .map((line) => form.exec(line)?.groups);
  return (
    rows &&
    readGithub(
      rows.map((row) => row && { ...row, number: Number(row.number), labels: row.labels?.split(', ').filter(Boolean) }),
    )
  );
}
