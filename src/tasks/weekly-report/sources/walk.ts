import { weekdayIn } from './dates/weekdays.ts';
import type { Block, Message, Prose } from './document.ts';
import type { Findings, Scope } from './findings.ts';
import { dateSections } from './prose/dated-sections.ts';
import { bare, labelOf } from './prose/label.ts';
import { readLine } from './prose/line.ts';
import { nestUnderNumbers } from './prose/numbering.ts';
import { type Node, outline } from './prose/outline.ts';
import { authorIn, namesIn } from './prose/people.ts';
import { sortProse } from './prose/prose.ts';
import { sortTable } from './tables/table.ts';
import { parseText } from './text/text.ts';
import {
  AGENDA,
  CHANGE_HEADING,
  CHANGELOG_TITLE,
  LAST_PERIOD,
  MINUTES,
  type Role,
  THIS_PERIOD,
  TITLE,
} from './words/headings.ts';
import { MAIL_TAIL } from './words/noise.ts';

/** What a document's headings, taken together, say of how to read each. */
interface Kind {
  changelog: boolean;
  roles: Set<Role>;
  /** It has a heading for the period before this one. */
  looksBack: boolean;
}

/** Sorts blocks from the top down, handing each the heading, owner, project and date that stand above it. */
export function sortBlocks(blocks: readonly Block[], outer: Scope, findings: Findings): void {
  const nodes = outline(nestUnderNumbers(blocks.filter((block) => !isContents(block))), findings);
  const { stamp } = dateSections(nodes, findings.dates, outer.when);
  const [first] = blocks;
  const name = findings.file.slice(findings.file.lastIndexOf('/') + 1);
  const changelog = CHANGELOG_TITLE.test(name) || (first?.kind === 'heading' && CHANGELOG_TITLE.test(first.text));
  const when = stamp ?? outer.when;
  const minutes =
    outer.minutes ||
    MINUTES.test(name) ||
    (first !== undefined && 'depth' in first && MINUTES.test(first.text.slice(0, 60)));
  const looksBack = blocks.some((block) => 'depth' in block && LAST_PERIOD.test(bare(block.text.slice(0, 20))));
  if (stamp) findings.spans.push(stamp);
  walk(withoutRollCall(undefined, nodes), { ...outer, when, minutes }, findings, {
    changelog,
    roles: new Set(rolesIn(nodes)),
    looksBack,
  });
}

/** A table of contents repeats the headings, and would be taken for them. */
function isContents(block: Block): boolean {
  return block.kind === 'item' && /^\[[^\]]{1,100}\]\(#[^)]{1,100}\)$/.test(block.quote ?? '');
}

function rolesIn(nodes: readonly Node[]): Role[] {
  return nodes.flatMap(({ block, label, children }) => {
    const role = label?.role ?? ('depth' in block ? readLine(block.text).role : undefined);
    return [...(role ? [role] : []), ...rolesIn(children)];
  });
}

function walk(nodes: readonly Node[], outer: Scope, findings: Findings, kind: Kind): void {
  let around = outer;
  for (const node of nodes) {
    const { block } = node;
    // In notes already written, a heading's date that is still to come is a target.
    const { today } = findings.dates;
    const when =
      node.when && around.when && node.when.from > today && around.when.from <= today ? undefined : node.when;
    const scope: Scope = { ...around, when: when ?? around.when, earlier: node.earlier ?? around.earlier };
    if (node.head === 'date' && 'depth' in block) scope.turn = weekdayIn(block.text) ?? scope.turn;
    if (when) findings.spans.push(when);
    if (block.kind === 'table') {
      if (scope.role !== 'noise')
        sortTable(block, scope, findings, (text, cell) => sortBlocks(parseText(text), cell, findings));
    } else if (block.kind === 'message') sortMessage(block, scope, findings);
    else if (!(node.head && block.struck)) {
      const inner = headed(node, block, scope, kind);
      const [children, below] = inner
        ? [node.children, inner]
        : sortProse(node, block, afterHeading(block, scope), findings);
      walk(withoutRollCall(node, children), below, findings, kind);
      around = { ...around, ...handedOn(node, block, inner, around, outer) };
    }
  }
}

/** Ticks beside names are votes or attendance, and ticks on an agenda only say that a topic came up. */
function withoutRollCall(parent: Node | undefined, nodes: readonly Node[]): readonly Node[] {
  const boxes = nodes.filter(({ block, children }) => 'checked' in block && children.length === 0);
  const agenda = parent?.head && AGENDA.test(bare((parent.block as Prose).text));
  const names = boxes.length >= 3 && !parent?.label && boxes.every(({ block }) => namesIn((block as Prose).text));
  const ticks = new Set(agenda || names ? boxes : []);
  return nodes.filter((node) => !ticks.has(node));
}

/** A heading below "Attendees" starts something new, even one that is only a bold line. */
function afterHeading(prose: Prose, scope: Scope): Scope {
  return prose.kind === 'heading' ||
    (scope.role === 'noise' && prose.kind === 'paragraph' && prose.bold && !namesIn(prose.text))
    ? { ...scope, detail: false, inItem: false, role: scope.role === 'noise' ? 'neutral' : scope.role }
    : scope;
}

/** The scope below a line that only heads others; undefined for a line that may be an item. */
function headed(node: Node, prose: Prose, outer: Scope, kind: Kind): Scope | undefined {
  const scope = afterHeading(prose, outer);
  if (kind.changelog && prose.kind === 'heading') {
    const unreleased = /unreleased|未发布/i.test(prose.text);
    const changes =
      unreleased ||
      node.when ||
      /\d\.\d/.test(prose.text) ||
      (CHANGE_HEADING.test(prose.text) && !CHANGELOG_TITLE.test(prose.text));
    const role =
      node.label && node.label.role !== 'neutral' && !unreleased ? node.label.role : changes ? 'done' : scope.role;
    return { ...scope, role, changes: role === 'done' };
  }
  if (node.label) {
    const { role, subject } = node.label;
    const owner = namesIn(subject ?? /[(（](.{2,30})[)）]/.exec(prose.text)?.[1] ?? '');
    const project = subject && !owner && !TITLE.test(subject) ? subject : undefined;
    const transparent = role === 'neutral' && scope.role !== 'noise';
    return {
      ...scope,
      role: transparent ? scope.role : settle(role, prose.text, scope.role, kind),
      agenda: AGENDA.test(bare(prose.text)),
      titled: transparent ? scope.titled : Boolean(subject) && prose.kind === 'heading' && prose.depth === 1,
      detail: false,
      inItem: false,
      changes: scope.changes && (transparent || role === 'done'),
      owner: owner ?? scope.owner,
      project: scope.project ?? project,
    };
  }
  if (node.head === 'person' && !(scope.role === 'risks' && node.children.length === 0))
    return { ...scope, owner: node.person, topic: undefined };
  if (node.head === 'date') return { ...scope, role: scope.role === 'noise' ? 'neutral' : scope.role };
  const title =
    node.head === 'title' ||
    (prose.kind === 'heading' &&
      scope.role === 'neutral' &&
      (node.when || (TITLE.test(bare(prose.text)) && prose.depth <= 2)) &&
      !readLine(prose.text).status);
  return title
    ? { ...scope, agenda: AGENDA.test(bare(prose.text)), owner: authorIn(prose.text) ?? scope.owner }
    : undefined;
}

/** Some headings mean one thing or another by the company that they keep. */
function settle(role: Role, text: string, above: Role, { roles, looksBack }: Kind): Role {
  const reports = roles.has('done') || roles.has('past') || roles.has('worked');
  if (role === 'issues')
    return reports && above !== 'done' && above !== 'worked'
      ? 'risks'
      : /问题/.test(text) && reports
        ? 'risks'
        : 'neutral';
  if (above === 'next' && (role === 'worked' || role === 'goals' || role === 'today')) return 'next';
  // Beside "Last week", and with no "Next week", "This week" is the plan.
  if (role === 'worked' && THIS_PERIOD.test(bare(text)) && looksBack && !roles.has('next')) return 'today';
  if (role === 'today' && roles.has('next') && !roles.has('past')) return 'worked';
  return role;
}

/** What a line says of those after it at its own level: "Name: Ana", or a heading with nothing below it. */
function handedOn(node: Node, prose: Prose, inner: Scope | undefined, around: Scope, outer: Scope): Partial<Scope> {
  if (inner && node.children.length === 0 && node.head === 'person') return { owner: inner.owner };
  // An empty "Blockers" must not turn what follows into risks.
  if (inner && node.label && prose.kind === 'item') {
    const flat = node.children.length === 0 && inner.role !== 'risks' && inner.role !== 'noise';
    return { role: flat ? inner.role : outer.role };
  }
  if (inner || prose.text.length > 100) return {};
  const { field, body, role } = readLine(prose.text);
  if (role) return { role: outer.role };
  if (field === 'project') return { project: body };
  const speaksForAll = field === 'author' || (field === 'owner' && around.role === 'neutral');
  return speaksForAll && body.length <= 30 ? { owner: body.replace('@', '') } : {};
}

function sortMessage(message: Message, outer: Scope, findings: Findings): void {
  const lines = message.text.split(/\r\n|[\r\n]/);
  const tail = lines.findIndex((line, at) => {
    const text = line.slice(0, 250).trim();
    // Mail programs wrap "On Friday, Ana wrote:" over two lines.
    return MAIL_TAIL.test(text) || (/^on .*\d/i.test(text) && /wrote:$/.test(lines[at + 1]?.trim() ?? ''));
  });
  const own = lines.slice(0, tail < 0 ? undefined : tail).map((line) => (line.startsWith('>') ? '' : line));
  const when = findings.dates.find(message.date ?? '')[0]?.span ?? outer.when;
  if (when) findings.spans.push(when);
  const subject = labelOf(message.subject ?? '')?.role;
  const role = subject === 'next' || subject === 'decisions' ? subject : 'neutral';
  const { line, row, page } = message;
  const place = line || row || page ? message : undefined;
  sortBlocks(
    parseText(own.join('\n'), { markdown: message.markdown ?? false }),
    { role, owner: message.author, when, place, chat: message.chat, turn: message.chat ? line : undefined },
    findings,
  );
}
