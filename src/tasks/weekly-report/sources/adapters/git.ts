// Commits, from a repository or from what `git log` printed. Each is finished work, although its subject is an order.
import type { Commit } from '../document.ts';
import type { Findings, Scope } from '../findings.ts';
import { closedBy, isBot, revertedBy } from './change.ts';

/** A merge that names its pull request: the title, and the number. Undefined for one that only joins branches. */
function pullRequestOf({
  subject,
  body,
}: Pick<Commit, 'subject' | 'body'>): { title: string; key: string } | undefined {
  const [first = ''] = body.trim().split('\n');
  const gitea = /^Merge pull request '(.+)' \((#\d+)\) from /.exec(subject);
  const github = /^Merge pull request (#\d+) from |^Merged in \S+ \(pull request (#\d+)\)/.exec(subject);
  const gitlab = /^See merge request \S*(!\d+)/m.exec(body);
  const key = gitea?.[2] ?? github?.[1] ?? github?.[2] ?? gitlab?.[1];
  const title = gitea?.[1] ?? (first.startsWith('See merge request') ? '' : first);
  if (key) return title ? { title, key } : undefined;
  const own = /^(?!Merge )(.+) \((#\d+)\)$/.exec(subject);
  return own?.[1] && own[2] ? { title: own[1], key: own[2] } : undefined;
}

/** Whether a merge says what it brought. */
export const isTitled = (commit: Commit): boolean =>
  Boolean(pullRequestOf(commit)) || !/^Merged? /.test(commit.subject);

export function addCommit(
  commit: Commit,
  findings: Findings,
  about: Pick<Scope, 'project' | 'when'> & { repo?: string },
): void {
  const { hash, author, email, subject, body, line, commits } = commit;
  if ((commit.merge && !isTitled(commit)) || /^(?:fixup|squash|amend)! /.test(subject)) return;
  const pull = pullRequestOf(commit);
  const text = pull?.title ?? subject;
  const breaking = /^\w+(?:\([^)]*\))?!:/.test(text) || /^BREAKING[ -]CHANGE/m.test(body);
  const known = {
    basis: 'commit' as const,
    owner: author.replace(/\[bot\]$/, ''),
    email,
    key: pull?.key,
    when: findings.dates.inCell(commit.date),
    repo: about.repo,
    closes: closedBy(`${text}\n${body}`),
    reverts: revertedBy(text, body),
    ...(breaking && { labels: ['breaking'] }),
    ...(isBot(author) && { bot: true as const }),
    ...(commits && commits > 1 && { commits }),
  };
  findings.add(
    { section: 'done', text: text.replaceAll('`', ''), place: { line }, commit: hash.slice(0, 12), quote: text, known },
    { ...about, role: 'done' },
  );
}

const HEAD = /^commit ([\da-f]{7,64})\b/;
/** `--oneline`, with or without `--graph` and `--decorate`. */
const ONE_LINE =
  /^[*|\\/ ]*(?=[a-f]*\d)(?=\d*[a-f]|\d{7} )([\da-f]{7,40}) (?:\((?:HEAD|tag: |origin\/)[^)]*\) )?(\S.*)$/;

/** `Thu Oct 29 16:02:11 2026 +0000`, in the order that other dates have. */
const reordered = (date: string): string =>
  date.replace(/^\w+ (\w+ +\d+) ([\d:]{8}) (\d{4})/, '$1 $3 $2').replace(/ +/g, ' ');

/** Undefined if the text is not a log. */
export function readGitLog(text: string): Commit[] | undefined {
  const opening = text.slice(0, 4000);
  const blank = { author: '', email: '', date: '', subject: '', body: '', merge: false };
  if (!/^(?:\* +)?commit [\da-f]{7,64}\b.*\n(?:.*Merge: .*\n)?[| ]*Author: /m.test(opening)) {
    const sample = opening.split('\n').filter((line) => /\w/.test(line));
    if (
      sample.length < 2 ||
      sample.filter((line) => ONE_LINE.test(line) && !/^\d+ /.test(line)).length < sample.length * 0.7
    )
      return undefined;
    return text.split('\n').flatMap((line, at) => {
      const [, hash, subject] = ONE_LINE.exec(line) ?? [];
      return hash && subject ? [{ ...blank, hash, subject, merge: subject.startsWith('Merge '), line: at + 1 }] : [];
    });
  }
  const commits: Commit[] = [];
  let margin = 0;
  for (const [at, drawn] of text.split('\n').entries()) {
    // `--graph` draws to the left of each commit, as far as its first line shows.
    margin = /^(?:[|\\/ ]*\*[|\\/ ]*)?(?=commit [\da-f]{7})/.exec(drawn)?.[0].length ?? margin;
    const line = drawn.slice(margin);
    const hash = HEAD.exec(line)?.[1];
    if (hash) commits.push({ ...blank, hash });
    const commit = commits.at(-1);
    if (!commit) continue;
    const [, field, value = ''] = /^(Author|Merge|(?:Author|Commit)?Date): +(.*)/.exec(line) ?? [];
    if (field === 'Author')
      Object.assign(commit, { author: value.replace(/ ?<.*/, ''), email: /<(.*)>/.exec(value)?.[1] ?? '' });
    else if (field === 'Merge') commit.merge = true;
    else if (field) commit.date = reordered(value);
    else if (!/^(?: {4}|\t)/.test(line)) continue;
    else if (commit.subject) commit.body += `${line.trim()}\n`;
    else Object.assign(commit, { subject: line.trim(), line: at + 1 });
  }
  return commits;
}
