import { CHINESE_NAME, NOT_A_NAME } from '../words/names.ts';
import { assigneeIn, isOrder } from '../words/verbs.ts';
import { bare, labelOf } from './label.ts';
import { statusOf } from './status.ts';

const LATIN_NAME = /^\p{Lu}[\p{Ll}'’]{1,15}(?:[- ](?:\p{Lu}[\p{Ll}'’]{0,15}\.?|Mc\p{L}+|van|de|von)){0,2}$/u;
const HAN_NAME = new RegExp(`^${CHINESE_NAME}$`);
const HAN_SUBJECT = new RegExp(
  `^(${CHINESE_NAME}?(?:[和与、]${CHINESE_NAME}?)?) ?(?:正在|已经?|负责|完成|将|本周|下周|计划|继续)`.replaceAll(
    '{1,2})?',
    '{1,2}?)',
  ),
);
const LATIN_SUBJECT =
  /^(\p{Lu}[\p{L}'-]+(?: \p{Lu}[\p{L}'-]+)?(?: and \p{Lu}\p{L}+)?) (?:will(?! be (?!\w+ing))|needs to|has (?:been \w+ing|\w+ed)|is (?:still |now |currently )?\w+ing|[a-z]{3,}ed (?!by\b)\S|wrote|built|made|got|sent|took|set up|plans|正在)/u;
const MENTION = /(?<![\w.])@([A-Za-z][\w-]{0,38}(?:\.[\w-]{1,30})?(?![\w/-])|[\u4e00-\u9fff]{2,3}(?![\u4e00-\u9fff]))/g;
const NOBODY = /^(?:all|here|channel|everyone|所有人)$/i;
const OWNER_FIELD =
  /(?:\b(?:owner|assignee|assigned to|dri)|负责人|责任人) ?[:：] ?@?([\p{L}][\p{L}.' 、]{0,30}?)(?= ?(?:[-–—,，;；)）|]|\.?$))/iu;

/** The people that a text names, if it is names and nothing else. */
export function namesIn(text: string): string | undefined {
  if (text.length > 80 || !/[@\p{Lu}\u4e00-\u9fff]/u.test(text)) return undefined;
  const names = bare(text)
    .split(/ ?(?:[,，、&/+]| and |(?=@)) ?/)
    .filter(Boolean);
  return names.length > 0 && names.every(isName) ? names.map((name) => name.replace('@', '')).join(', ') : undefined;
}

function isName(text: string): boolean {
  if (/^@[\p{L}\p{N}_.-]+(?: \p{Lu}\p{L}+)?$/u.test(text)) return !NOBODY.test(text.slice(1));
  if (!LATIN_NAME.test(text) && !HAN_NAME.test(text)) return false;
  const thing =
    NOT_A_NAME.test(text) || /^\w{3,}ed\b/.test(text) || (isOrder(`${text} `) && !/^(?:Chase|Pin|Ping)\b/.test(text));
  return !thing && !labelOf(text) && !statusOf(text);
}

/** Whose an item is by its own words. `weak` is a mention inside it, which yields to an owner above. */
export function ownerIn(line: string): { name: string; weak?: boolean } | undefined {
  const text = line.slice(0, 600);
  const field = OWNER_FIELD.exec(text)?.[1];
  if (field) return { name: field.trim() };
  const subject = assigneeIn(text) ?? LATIN_SUBJECT.exec(text)?.[1] ?? HAN_SUBJECT.exec(text)?.[1];
  const named = subject && namesIn(subject.replace(/[和与]/, '、'));
  if (named) return { name: named };
  const mentions = [...text.matchAll(MENTION)].filter(
    (match) =>
      !NOBODY.test(match[1] ?? '') &&
      !/(?:\b(?:with|to|from|on|for|ask|ping|cc|thanks)|[与和跟给向找]) ?$/i.test(text.slice(0, match.index)),
  );
  if (mentions.length > 0)
    return { name: [...new Set(mentions.map((match) => match[1]))].join(', '), weak: mentions[0]?.index !== 0 };
  const aside = namesIn(/[(（]([^()（）]{2,40})[)）][.。]?(?: [-–—] .{1,30})?$/.exec(text)?.[1] ?? '');
  return aside ? { name: aside, weak: true } : undefined;
}

/** Takes the `@names` that close a line, and a reminder's time after them, off it. */
export function takeMentions(line: string): { text: string; names?: string | undefined } {
  const tail = line.slice(-150);
  const match = /(?:(?<!\w)(?:@[\p{L}\w.-]{1,40} ?){1,9}|(?:@\p{Script=Han}{2,4} ?){1,9})?(?:⏰[^⏰]{0,24})?$/u.exec(
    tail,
  );
  const text = line.slice(0, line.length - (match?.[0].length ?? 0)).trim();
  const addressed = /(?:\b(?:with|to|from|on|for|by|and|ask|ping|cc|thanks)|[与和跟给向找])$/i.test(text.slice(-10));
  if (!match?.[0] || !text || addressed) return { text: line };
  return { text, names: namesIn(match[0].replace(/⏰.*/u, '')) };
}

/** The person in a title or a file name such as "Ana's weekly update" or 张三周报. */
export function authorIn(title: string): string | undefined {
  const name =
    /^(\p{Lu}\p{Ll}+)['’]s |^(\p{Script=Han}{2,3}?)[-_ 的]?(?:工作)?[周日]报|[周日]报[-_ —]{1,3}(\p{Script=Han}{2,3})(?!\p{Script=Han})/u.exec(
      title,
    );
  const signed = /(?:update|report|status|notes)(?: [-–—|] |: | by | from )([^-–—|]+)$/i.exec(title.slice(0, 200))?.[1];
  return namesIn(name?.[1] ?? name?.[2] ?? name?.[3] ?? signed ?? '');
}
