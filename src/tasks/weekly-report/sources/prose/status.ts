import { lookUp } from '../words/pattern.ts';
import { respell } from '../words/spelling.ts';
import { STATUS_WORDS, STATUSES, type Status, SYMBOLS } from '../words/statuses.ts';

const DECORATION = /\p{Extended_Pictographic}|\ufe0f|\u200d|[✓√☐□✗✘]|:[a-z_]{3,30}:/gu;
const LEADING = /^(?:\p{Extended_Pictographic}|\ufe0f|\u200d|[✓√☐□✗✘ ]|:[a-z_]{3,30}:){1,12}/u;
const TRAILING = /(?:\p{Extended_Pictographic}|\ufe0f|\u200d|[✓√✗✘ ]|:[a-z_]{3,30}:){1,12}(?:\d{4}-\d\d-\d\d)?$/u;
const TAG_BEFORE =
  /^[[【(（]([^\]】)）]{1,24})[\]】)）][:： ]{0,2}|^(DONE|TODO|WIP|DOING|BLOCKED) (?:[>|-] )?(?!lists?\b|comments\b)/;
const TAG_AFTER =
  /(?: ?[[【(（]([^[\]【】()（）]{1,40})[\]】)）]|(?: [-–—]{1,2} | ?(?:->|=>|→|——|\.{3}|[:：]) ?)([^:：–—>→]{1,30}?)| (DONE|WIP|BLOCKED|[已未待][\u4e00-\u9fff]{2}))[.。!;；]?$/;

/** What a status cell or a tag says: a word, a symbol or a share. */
export function statusOf(text: string): Status | undefined {
  if (text.length > 60) return undefined;
  const words = respell(text)
    .replace(DECORATION, '')
    .replaceAll('_', ' ')

    .trim()
    .replace(/^\d[.)-] ?(?=\p{L})|^(?:status|状态)[:：] ?|[.。!！]$/giu, '');
  const share =
    /^(?:(?:当前)?进度|完成度?|progress)?[:： ]{0,2}(?:(\d{1,3}(?:\.\d+)?) ?[%％]|(\d+) ?\/ ?(\d+))(?: done| completed?)?$/i.exec(
      words,
    );
  // A bare 8/10 may be a date.
  if (share && (share[1] || /\p{L}/u.test(words))) {
    const part = share[1] ? Number(share[1]) / 100 : Number(share[2]) / Number(share[3]);
    return part >= 1 ? 'done' : part > 0 ? 'in_progress' : 'next';
  }
  return lookUp(STATUSES, words) ?? lookUp(STATUSES, words.replace(/ ?[(（].*$/, '')) ?? lookUp(SYMBOLS, text);
}

/** Teams name their own statuses, and one word in them usually tells. */
export const looseStatusOf = (text: string): Status | undefined =>
  statusOf(text) ?? (text.length <= 30 ? lookUp(STATUS_WORDS, text) : undefined);

export interface Marked {
  text: string;
  status?: Status;
  /** Only an opening symbol said so, and people also use those as bullets. */
  bySymbol?: boolean;
}

/** Takes an item's own marker off it: a symbol or a tag at either end. */
export function takeMarker(line: string, taught?: (tag: string) => Status | undefined): Marked {
  const own = taught?.(TAG_AFTER.exec(line.slice(-60))?.slice(1).find(Boolean) ?? '');
  if (own) return { text: line, status: own };
  const link = / (?:[-–—] )?\(?https?:\S+$/.exec(line.slice(-300))?.[0] ?? '';
  const before = link ? takeFromEnds(line.slice(0, -link.length)) : undefined;
  return before?.status ? { ...before, text: before.text.replace(/[:： ]{1,3}$/, '') + link } : takeFromEnds(line);
}

function takeFromEnds(line: string): Marked {
  const lead = LEADING.exec(line)?.[0] ?? '';
  const trail = line.length > lead.length ? (TRAILING.exec(line.slice(lead.length).slice(-80))?.[0] ?? '') : '';
  const text = line.slice(lead.length, line.length - trail.length);
  const before = TAG_BEFORE.exec(text);
  const opening = before && statusOf(before[1] ?? before[2] ?? '');
  if (opening) return { text: text.slice(before[0].length), status: opening };
  const after = TAG_AFTER.exec(text.slice(-60));
  const tag = after?.[1] ?? after?.[2] ?? after?.[3] ?? '';
  const closing = after && after[0].length < text.length && statusOf(tag);
  // "Coverage: 80%" and "(new)" describe the thing, not how far its work has come.
  const describes =
    closing === 'open' ||
    /^(?:red|green|amber|active|review|testing|qa|next|ready|removed|正常)$/i.test(tag) ||
    (/^[\d.]+%$/.test(tag) && /^ ?[:：>→-]/.test(after?.[0].replace(/^ - /, '') ?? ''));
  if (closing && !describes)
    return { text: closing === 'done' ? text.slice(0, -after[0].length) : text, status: closing };
  // "PR #7 ✅ merged": a symbol may also follow what it marks.
  const inner =
    lead || trail ? undefined : lookUp(SYMBOLS, /#\d+ (\p{Extended_Pictographic})/u.exec(text.slice(0, 60))?.[1] ?? '');
  if (inner) return { text, status: inner };
  const status = lookUp(SYMBOLS, lead + trail);
  return status ? { text, status, bySymbol: !lookUp(SYMBOLS, trail) } : { text };
}
