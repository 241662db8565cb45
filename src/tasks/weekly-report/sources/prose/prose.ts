import type { Basis, Section } from '../../entries/entry.ts';
import type { Prose } from '../document.ts';
import type { Findings, Scope } from '../findings.ts';
import { Quoter } from '../quote.ts';
import type { Role } from '../words/headings.ts';
import type { Status } from '../words/statuses.ts';
import { isOrder, NOT_NEWS, TENTATIVE } from '../words/verbs.ts';
import { type Attributes, agree, attributesOf } from './attributes.ts';
import { cueOf, type Piece, sentencesOf, sortLine, speaks, wordCount } from './clauses.ts';
import { stampOf } from './dated-sections.ts';
import { endsInColon, labelOf, splitPrefix } from './label.ts';
import { type Line, readLine } from './line.ts';
import { isBlank, isNoise, isSmallTalk } from './noise.ts';
import type { Node } from './outline.ts';
import { namesIn, ownerIn, takeMentions } from './people.ts';
import { statusOf } from './status.ts';

const FIRM: readonly Role[] = ['done', 'in_progress', 'next', 'risks', 'decisions'];

/** A pasted commit or pull request, `fix(cli): …`, is a change like a changelog's. */
const COMMIT_SUBJECT = /^(?:feat|fix|perf|refactor|docs|chore|style|test|ci|build)(?:\([^)]{1,30}\))?!?: /;

const EXAMPLES = /(?:例如|比如|分别[是为]|for example|such as|e\.g\.)[:：]$/i;

/** A line with what its place in the outline adds. */
interface Placed {
  prose: Prose;
  line: Line;
  below: Attributes;
  /** It has a marker or a label of its own. */
  marked: boolean;
  role: Role;
  colon: boolean;
}

/** Sorts one line that is not a section's heading, and returns the lines below it with the scope that they have. */
export function sortProse(node: Node, prose: Prose, outer: Scope, findings: Findings): [Node[], Scope] {
  // A changelog's entries describe behaviour ("will now retry", "not yet loaded"), which is no status.
  const line: Line =
    outer.changes && !prose.struck ? { body: prose.text, lead: '' } : readLine(prose.text, prose, findings);
  const scope: Scope = {
    ...outer,
    role: line.role ?? outer.role,
    owner: line.owner ?? outer.owner,
    detail: outer.detail && !line.role,
  };
  if (scope.role === 'noise' || line.field || stampOf(node, findings.dates)) {
    return [node.children, { ...scope, detail: true }];
  }
  if (isEmpty(line, node, scope.role)) return [node.children, scope];

  const below = attributesOf(node.children, findings, scope.when);
  const status = agree(below.status ?? line.status, below.rest);
  if (status === 'dropped') return [[], scope];
  const marked = Boolean(status ?? line.role);
  const placed: Placed = {
    prose,
    line,
    below,
    marked,
    role: roleOf(status, line, scope.role),
    colon: endsInColon(prose.text) || /(?:the following|as follows|如下| -)$/.test(prose.text.slice(-20)),
  };
  if (!marked && EXAMPLES.test(prose.text.slice(-20)) && !speaks(line.body, placed.role))
    return [below.rest, { ...scope, detail: true }];
  if (isTopic(placed, Boolean(node.head))) return [below.rest, underTopic(placed, scope)];
  return [below.rest, underItem(placed, addItems(placed, scope, findings), outer.role, scope)];
}

function isEmpty({ body, role, status }: Line, { block, children }: Node, above: Role): boolean {
  if (role || status ? isBlank(body) : isNoise(body)) return true;
  if (role || children.length > 0) return false;
  // "Things to do" below "To do" is the heading's caption.
  const caption = !status && block.kind === 'paragraph' && above !== 'neutral' && wordCount(body) <= 4;
  if (caption && labelOf(body)?.role === above && !/^(?:\w+ed|i|we) /i.test(body)) return true;
  // A ticked name is a vote or a roll call; a heading's words with nothing below them are an agenda.
  if (/^@[\w.-]+$/.test(body) || (/^https?:\S+$/.test(body) && !status && !FIRM.includes(above))) return true;
  if (status || above !== 'neutral')
    return !status && ((wordCount(body) <= 2 && statusOf(body) === above) || /^action items?(?: list)?$/i.test(body));
  return Boolean(namesIn(body)) || (wordCount(body) <= 3 && !/ed /.test(body) && labelOf(body) !== undefined);
}

/** An item's own marker outranks its heading, unless the marker is the vaguer of the two. */
function roleOf(status: Exclude<Status, 'dropped'> | undefined, line: Line, role: Role): Role {
  // "Ana: send the deck" hands out a task.
  if (!status && role === 'neutral' && line.owner && isOrder(line.body) && !speaks(line.body, role)) return 'goals';
  if (!status) return role === 'issues' ? 'risks' : role;
  if (role === 'decisions' && (status === 'done' || status === 'open')) return role;
  if (status !== 'open') return line.bySymbol && role === 'next' && status === 'done' ? 'next' : status;
  if (role === 'in_progress' || role === 'risks') return role;
  return role !== 'next' && cueOf(line.body) === 'unfinished' ? 'in_progress' : 'next';
}

/** Whether a line only names what the lines below it are about. */
function isTopic({ prose, line, below, marked, role, colon }: Placed, heads: boolean): boolean {
  const heading = prose.kind === 'heading';
  if (!heads && below.rest.length === 0) return false;
  const news = speaks(line.body, role);
  if (heads && !marked && !FIRM.includes(role) && !(news && (!heading || role === 'worked'))) return true;
  if (below.rest.length === 0) return false;
  if (
    heading
      ? below.rest.some(({ block }) => block.kind === 'heading')
      : colon && (!news || /following|follows/.test(line.body))
  )
    return true;
  if (marked || news || !below.rest.some(({ block }) => block.kind !== 'paragraph')) return false;
  if (role === 'risks' || role === 'decisions') return heads && wordCount(line.body) <= 2;
  return heads || wordCount(line.body) <= (role === 'next' || role === 'goals' ? 3 : 5);
}

function underTopic({ prose, line, below, role }: Placed, scope: Scope): Scope {
  const { text, names } = takeMentions(
    line.lead +
      line.body.replace(/^(?:an? )?discussion (?:about|on|of) /i, '').replace(/(?<=\S) \(?https?:\S+$|[:：]$/, ''),
  );
  const words = /[?？]$/.test(text) ? Number.POSITIVE_INFINITY : wordCount(text);
  const heading = prose.kind === 'heading';
  // In a discussion, a bullet that others hang from is a remark and no project.
  const project = !scope.project && words <= 4 && (heading || prose.bold || role !== 'neutral');
  return {
    ...scope,
    // A project marked as under way, or at risk, still has finished parts.
    role: heading && role !== 'done' ? scope.role : role,
    inItem: false,
    owner: below.owner ?? names ?? scope.owner,
    ...(project ? { project: text, topic: undefined } : { topic: words <= 12 ? text : undefined }),
  };
}

function addItems({ prose, line, below, marked, role }: Placed, scope: Scope, findings: Findings): Section | undefined {
  // A paragraph that hangs from an item explains it.
  const detail = !marked && (scope.detail || (scope.inItem && prose.kind === 'paragraph'));
  const ahead = role === 'next' || role === 'goals';
  // On an agenda, "Upgrading React" is something to talk about.
  const subject =
    scope.agenda &&
    role === 'neutral' &&
    !scope.owner &&
    !scope.topic &&
    /^(?!working|waiting)\w+ing /i.test(line.body);
  const asked =
    !marked &&
    role === 'next' &&
    /^(?:are|is|do|does|did|any|how|why|who|what)\b[^.!]*\?$/i.test(line.body.slice(0, 300));
  const found =
    subject || asked
      ? []
      : scope.changes || ((role === 'neutral' || role === 'worked') && !scope.agenda && COMMIT_SUBJECT.test(prose.text))
        ? [{ text: line.body, section: 'done' as const }]
        : piecesOf(line.body, detail ? 'neutral' : role);
  // Minutes hand out work in the very words in which a report claims it, but for 了.
  const ordered = scope.minutes && role === 'neutral' && /^完成[^了]*$/.test(line.body);
  const pieces = found
    .filter(({ section }) => section !== 'done' || !(ordered || (detail && ahead)))
    // "Done", in answer to a question, says nothing alone.
    .filter(
      ({ text }) => scope.topic || line.lead || found.length === 1 || !/^(?:done|fixed|merged|完成)\W*$/i.test(text),
    );
  const quoter = new Quoter(prose.quote ?? prose.text);
  const known = { owner: below.owner ?? line.owner ?? takeMentions(line.body).names, due: below.due };
  const links = [...(prose.links ?? []), ...below.links];
  if (pieces.length === 0 && !detail) {
    findings.add(
      { section: undefined, text: line.lead + line.body, place: prose, ...quoter.whole(), links, known },
      scope,
    );
  }
  pieces.forEach((piece, at) => {
    const whole = pieces.length === 1 && piece.text.length >= line.body.length - 1;
    const { quote, lineOffset } = whole ? quoter.whole() : quoter.cut(piece.text, at === 0);
    const place = { ...prose, ...(prose.line && { line: prose.line + lineOffset }) };
    const text = wordsOf(piece, line, scope);
    // In "Ana: Bo will cut the release", Ana only speaks.
    const doer = line.owner && !below.owner ? ownerIn(piece.text) : undefined;
    const own = doer && !doer.weak ? { ...known, owner: doer.name } : known;
    const basis =
      line.status || below.status
        ? 'marker'
        : role === 'neutral' || detail || (cueOf(piece.text) === piece.section && role !== piece.section)
          ? 'verb'
          : 'heading';
    if (basis === 'verb' && scope.chat && isSmallTalk(piece.text)) return;
    const doubt = isUnsure(piece, basis, line, role, scope) ? 'verb' : undefined;
    findings.add(
      {
        section: piece.section,
        text,
        place,
        quote,
        links: at === 0 ? links : [],
        known: { ...own, basis, detail: scope.inItem || at > 0 || undefined },
        doubt,
      },
      scope,
    );
  });
  return pieces.at(-1)?.section;
}

/** Whether a verb or a far heading alone placed the piece, and what is around it says otherwise. */
function isUnsure({ section, text }: Piece, basis: Basis, line: Line, role: Role, { titled }: Scope): boolean {
  // Not everything in a document called "Progress" is under way.
  if (basis === 'heading') return Boolean(titled) && role === 'worked' && section === 'in_progress' && !cueOf(text);
  if (basis !== 'verb') return false;
  const before = line.body.slice(0, line.body.indexOf(text) + text.length).slice(-200);
  if (section === 'done') return NOT_NEWS.test(before) && role !== 'done';
  return role === 'neutral' && (section === 'next' || section === 'decisions') && TENTATIVE.test(before);
}

/** Lines below an item share its section when it introduces them or a heading covers both; otherwise they are its details. */
function underItem({ prose, line, colon }: Placed, section: Section | undefined, above: Role, scope: Scope): Scope {
  if (!section) return scope;
  const topic = wordCount(line.body) <= 12 ? takeMentions(line.body).text.replace(/[:：.。]$/, '') : scope.topic;
  const inner = { ...scope, topic, inItem: !colon };
  if (colon) return { ...inner, role: section, detail: false };
  const covered = above !== 'neutral' && prose.kind !== 'heading' && section !== 'risks' && section !== 'decisions';
  if (!covered) return { ...inner, detail: true, role: section === 'next' ? 'goals' : 'neutral' };
  if (FIRM.includes(above)) return { ...inner, role: above };
  return { ...inner, role: section === 'done' ? 'past' : section === 'next' ? 'goals' : 'worked' };
}

/** "Done: a. Next: b. Blockers: none" changes its heading as it goes. */
function piecesOf(body: string, opening: Role): Piece[] {
  const runs = [{ role: opening, parts: [] as string[] }];
  const parts = /[:：]/.test(body)
    ? sentencesOf(body).flatMap((sentence) => sentence.split(/(?<=[;；，]|[;,] | \| )(?=\p{L}[\p{L} ]{1,20}[:：])/u))
    : [body];
  for (const [at, part] of parts.entries()) {
    const prefix = at > 0 ? splitPrefix(part) : undefined;
    const role = prefix?.mark === 'colon' ? labelOf(prefix.name)?.role : undefined;
    if (prefix && role && role !== 'neutral')
      runs.push({ role: role === 'issues' ? 'risks' : role, parts: [prefix.value] });
    else runs.at(-1)?.parts.push(part);
  }
  return runs.flatMap(({ role, parts }) => {
    const text = parts
      .map((part) => (/[。！？；， ]/.test(part.slice(-1)) ? part : `${part} `))
      .join('')
      .trim();
    return role === 'noise' || isBlank(text) ? [] : sortLine(text.replace(/ ?\|$/, ''), role);
  });
}

/** A fragment carries the words of its parent, or of the clause before it. */
function wordsOf({ text, about }: Piece, line: Line, { topic, inItem, role }: Scope): string {
  const own = line.lead + takeMentions(text).text;
  if (about) return `${own} (${about})`;
  // A parent that is no item itself would otherwise go unreported.
  const fragment =
    wordCount(text) <= (inItem || role === 'neutral' ? 4 : 20) ||
    /^(?:it|this|that)\b/i.test(text) ||
    /^(?:on|in|for|with|by|at) /.test(text) ||
    /\bit[.!]?$/.test(text.slice(-6));
  return topic && fragment ? `${topic.replace(/[.。]$/, '')}: ${own}` : own;
}
