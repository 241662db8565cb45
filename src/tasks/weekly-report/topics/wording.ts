// Whether a later entry speaks of the same thing as an earlier one, in other words.
import type { Leftover } from '../entries/entry.ts';
import { 做 } from '../sources/words/chinese.ts';
import { verbOf } from '../sources/words/lexicon.ts';
import { wordsOf } from '../sources/words/pattern.ts';
import { termsOf } from './identity.ts';

/** Words of waiting and of time, which an entry has only for as long as it is open. */
const PASSING = wordsOf(
  `wait(?:ing|s)? awaiting block(?:ed|er|ing)? stuck pending no not yet from onto into all so am s new its their some cannot can't without until because need(?:ed)? up out down back again failing broken
   morning afternoon try(?:ing)? get(?:ting)? got`,
  '等待? 阻塞 卡在 还没有? 尚?未 无法 今[天日] 明[天日] 相关 工作 问题 功能 一下',
  'gi',
);
const CHINESE_VERB = new RegExp(`^(?:正在|继续|开始|完成|计划)?${做}(?<=..)了?|${做}(?<=..)(?:工作|中)?$`, 'g');

/** Work towards a thing, which does not finish it. */
const PRELIMINARY = wordsOf(
  'review(?:ed)? draft(?:ed)? discuss(?:ed)? design(?:ed)? investigated? research(?:ed)? plann?(?:ed)? estimated? scoped? sketch(?:ed)? prototyped? spec ^tested ^read look(?:ed)? ticket proposal part first half ask(?:ed)? chased? emailed pinged met',
  '评审 调研 设计 讨论 方案 初稿 排期 梳理 部分 沟通 催',
  'gi',
);
/** The last step of a thing, which making it does not take. */
const DELIVERY = wordsOf(
  'deploy(?:ed)? released? launch(?:ed)? ship(?:ped)? roll(?:ed)?_out publish(?:ed)? live',
  '上线 发布 部署',
);
const LIFTED = wordsOf(
  'unblocked received? got arrived came(?:_through|_in|_back)? granted approved signed resolved fixed solved restored recovered cleared lifted renewed delivered provided answered replied is_back works_again working_again green_again no_longer',
  '拿到 收到 到位 到了 已?(?:解决|修复|恢复|解除|开通|批准|提供) 通过',
);
const DENIED = wordsOf(
  "not no(?!_longer) never still partly partially \\w+n't if once until when will",
  '[未没] 仍 还在 部分 如果 等',
);

/** The words that name what it is about: without its owner, its opening verb and how far it has come. */
export function subjectOf({ text, owner }: Leftover): string[] {
  const words = (owner ? text.replace(owner, '') : text).replace(PASSING, ' ').trim().split(/\s+/);
  const verb = words.slice(0, 4).findIndex((word) => termsOf({ text: word }).length > 0);
  if (verbOf(words[verb]?.toLowerCase() ?? '')?.kind) words.splice(verb, 1);
  return termsOf({ text: words.join(' ').replace(CHINESE_VERB, ' '), owner });
}

/** Most of the one's subject is in the other's words. Two things that differ in one word of three are two things. */
export function sharesSubject(subject: readonly string[], words: ReadonlySet<string>): boolean {
  const missing = subject.filter((term) => !words.has(term));
  const chinese = subject.some((term) => /\p{Script=Han}/u.test(term));
  return (
    subject.length - missing.length >= (chinese ? 3 : 2) &&
    missing.length <= subject.length / 4 &&
    !missing.some((term) => /\d/.test(term))
  );
}

/** Whether finishing `later` is finishing `open`, given that they have one subject. */
export function finishes(later: Leftover, open: Leftover): boolean {
  const steps = (text: string): string[] =>
    text
      .toLowerCase()
      .match(PRELIMINARY)
      ?.map((word) => word.slice(0, 4)) ?? [];
  const planned = steps(open.text);
  if (steps(later.text).some((step) => !planned.includes(step) && !open.text.toLowerCase().includes(step)))
    return false;
  return !DELIVERY.test(open.text) || DELIVERY.test(later.text) || /\b(?:finished|completed|done)\b/i.test(later.text);
}

/** Whether it says that a wait or a fault is over. Chasing a vendor is done too, and lifts nothing. */
export const lifts = ({ text }: Leftover): boolean => LIFTED.test(text) && !DENIED.test(text);
