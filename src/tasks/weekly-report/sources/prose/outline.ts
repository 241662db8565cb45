import type { Span } from '../../entries/entry.ts';
import { headingDate } from '../dates/roles.ts';
import { WEEKDAY } from '../dates/weekdays.ts';
import type { Block, Prose } from '../document.ts';
import type { Findings } from '../findings.ts';
import { TITLE } from '../words/headings.ts';
import { cueOf, isNews, wordCount } from './clauses.ts';
import { bare, endsInColon, type Label, labelOf, splitPrefix } from './label.ts';
import { namesIn } from './people.ts';
import { takeMarker } from './status.ts';

/** What a line that heads others is about. */
type Head = 'title' | 'date' | 'label' | 'person' | 'topic';

export interface Node {
  block: Block;
  children: Node[];
  head?: Head;
  label?: Label;
  person?: string;
  when?: Span;
  earlier?: true;
}

const BARE_RANK = 50;
const LIST_RANK = 100;
const DEEPEST = 60;
const DONE_HEADING = /^\S+$|\b(?:week|sprint|work|tasks|items|what|key|today|yesterday)\b/i;

/** Nests blocks under what heads them: a real heading, a bold or bare line, or a bullet. */
export function outline(blocks: readonly Block[], findings: Findings): Node[] {
  const roots: Node[] = [];
  const open: { node: Node; rank: number }[] = [];
  let near: Span | undefined;
  blocks.forEach((block, at) => {
    const node: Node = { block, children: [] };
    const prose = block.kind !== 'table' && block.kind !== 'message' ? block : undefined;
    if (prose) Object.assign(node, describe(prose, blocks[at + 1], at === 0, findings, near));
    near = node.when ?? near;
    const rank = !prose ? LIST_RANK : prose.kind === 'heading' ? prose.depth : rankOf(prose, node);

    while ((open.at(-1)?.rank ?? 0) >= rank + (rank === BARE_RANK ? 1 : 0) && !adopts(open.at(-1)?.node, node))
      open.pop();
    if (rank === BARE_RANK) closeBareHeadings(open, node);
    else if (prose?.kind === 'paragraph' && prose.depth === 0) closeAfterBody(open, prose);
    (open.at(-1)?.node.children ?? roots).push(node);
    if ((node.head || prose?.kind === 'item') && open.length < DEEPEST) open.push({ node, rank });
  });
  return roots;
}

function rankOf(prose: Prose, node: Node): number {
  if (prose.kind === 'item') return LIST_RANK + 2 * Math.min(prose.depth, 20);
  return prose.depth > 0 ? LIST_RANK + 2 * Math.min(prose.depth, 20) + 1 : node.head ? BARE_RANK : LIST_RANK;
}

/** "1. Next week" keeps the unindented paragraphs and tables that follow it. */
function adopts(parent: Node | undefined, { block, head }: Node): boolean {
  if (parent?.block.kind !== 'item' || !parent.label || block.kind === 'item' || block.kind === 'heading') return false;
  return head !== 'label' && head !== 'date' && head !== 'title' && parent.children[0]?.block.kind !== 'item';
}

/** Bare headings have no level. One ends the last of its own kind, so people nest in sections or sections in people. */
function closeBareHeadings(open: { node: Node; rank: number }[], node: Node): void {
  const top = open.at(-1);
  if (top?.node.label?.role === 'next' && top.node.children.length === 0 && node.label?.role === 'neutral') return;
  const same = open.findLastIndex((each) => each.rank === BARE_RANK && each.node.head === node.head);
  // "Sprint notes" may head a whole file; a later topic below "Next week" doesn't end that.
  const shielded =
    node.head === 'topic' && top?.node.label && top.node.children.length === 0 && top.node.label.role !== 'risks';
  if (same >= 0 && !shielded) open.length = same;
  else if (node.head === 'date')
    while (
      open.at(-1)?.rank === BARE_RANK &&
      open.at(-1)?.node.children[0]?.head === undefined &&
      open.at(-1)?.node.head !== 'title'
    )
      open.pop();
  // What a person's own list is followed by is no longer theirs, unless it is their plans or their blockers.
  else if (top?.rank === BARE_RANK && top.node.head === 'person' && node.head === 'topic') {
    if (top.node.children[0]?.block.kind === 'item') open.pop();
  } else if (top?.rank === BARE_RANK && (top.node.head === 'topic' || top.node.head === 'label')) {
    const [first] = top.node.children;
    if (first && !first.head && (node.head !== 'label' || first.block.kind === 'item')) open.pop();
  }
}

/** A paragraph is outside a bare heading after its list, or after a gap in lines that were written close together. */
function closeAfterBody(open: { node: Node; rank: number }[], prose: Prose): void {
  const top = open.at(-1);
  const closable = top?.rank === BARE_RANK && (top.node.head === 'label' || top.node.head === 'topic');
  if (!closable) return;
  const { block, children, label } = top.node;
  const close = children.length > 0 && linesOf(children[0]?.block)[0] === linesOf(block)[1] + 1;
  // Lines below "Next week" stay plans after a gap: out of it, a Chinese plan would read as done.
  const plans = (label?.role === 'next' || label?.role === 'goals') && !labelOf(splitPrefix(prose.text)?.name ?? '');
  const gap = close && !plans && linesOf(prose)[0] > linesOf(children.at(-1)?.block)[1] + 1;
  if (gap || children[0]?.block.kind === 'item') open.pop();
}

/** The first line and the last, or NaN where the format has no lines. */
function linesOf(block: Block | undefined): [number, number] {
  if (!block || !('depth' in block) || !block.line) return [Number.NaN, Number.NaN];
  return [block.line, block.line + (block.quote?.split('\n').length ?? 1) - 1];
}

function describe(
  prose: Prose,
  next: Block | undefined,
  first: boolean,
  { dates, headingTaught }: Findings,
  near?: Span,
): Partial<Node> {
  const { text, kind } = prose;
  const taught = splitPrefix(text)?.value ? undefined : headingTaught(text);
  if (taught) return { head: 'label', label: { role: taught } };
  if (text.length > 200 || prose.checked !== undefined) return kind === 'heading' ? { head: 'topic' } : {};
  const colon = endsInColon(text);
  const overList = next?.kind === 'table' || (next?.kind === 'item' && next.depth > prose.depth);
  const overText = next?.kind === 'paragraph' && (kind !== 'item' || next.depth === 0 || next.depth >= prose.depth);
  const plain = kind === 'heading' || Boolean(prose.bold) || colon;
  const short = wordCount(text) <= 10 && !/[.。!！;；]$/.test(text);
  if (!plain && !((overList || overText) && short)) return {};
  if (
    !plain &&
    splitPrefix(text)?.value &&
    !(first && TITLE.test(text)) &&
    (kind === 'paragraph' || labelOf(splitPrefix(text)?.name ?? ''))
  )
    return {};

  const date = headingDate(text, dates, near);
  const named = labelOf(
    text,
    plain || (kind === 'paragraph' && text.endsWith('?')) || (overList && kind === 'paragraph'),
  );
  // "Released 1.4" and "Fixed bugs" are made of a heading's words, and would turn every line after them into done.
  const sentence = !plain && !overList && named?.role === 'done' && !DONE_HEADING.test(bare(text));
  const label = sentence ? undefined : named;
  const news = !label && kind !== 'heading' && isNews(cueOf(text));
  // "Next week (2 to 6 November)" is written in the week before.
  const when =
    date &&
    !news &&
    label?.role !== 'next' &&
    !(label && near && /last|previous|上周/i.test(text)) &&
    label?.role !== 'noise'
      ? { when: date.span }
      : {};
  const titled = TITLE.test(text) && kind !== 'item';
  if (first && titled && (!label || label.subject || label.role === 'neutral' || /report|weekly|周报|日报/i.test(text)))
    return { head: 'title', ...when };
  if (label && (plain || overList || wordCount(bare(text)) <= 4 || text.endsWith('?')))
    return { head: 'label', label, ...when };
  if (date?.alone || (!/\p{L}/u.test(text.replace(WEEKDAY, '')) && text.search(WEEKDAY) >= 0))
    return { head: 'date', ...when };
  const person = namesIn(text.replace(WEEKDAY, '')) ?? (plain ? namesIn(text.split(/ [-–—|] /)[0] ?? '') : undefined);
  if (person && (kind !== 'item' || overList || plain)) return { head: 'person', person, ...when };
  if (when.when && (titled || kind === 'heading' || (plain && kind !== 'item')))
    return { head: kind === 'heading' && !titled ? 'topic' : 'date', ...when };
  if (kind === 'heading') return { head: 'topic' };
  if (kind === 'item' || (news && !colon) || (takeMarker(text).status && !overList)) return {};
  return (plain && (short || overList)) || overList ? { head: 'topic', ...when } : {};
}
