// The small words around verbs, in both languages: what gives a clause its tense, and where one clause ends.
import { 做, 做完 } from './chinese.ts';
import type { Cue } from './cues.ts';
import { isAction } from './lexicon.ts';
import { anyOf, holding, type Lookup, wordsOf } from './pattern.ts';

const r = String.raw;

/** `must` is a duty, `wish` a hope or an opinion of what ought to be, and `might` a supposition. */
export type Auxiliary =
  | 'will'
  | 'must'
  | 'wish'
  | 'might'
  | 'can'
  | 'begin'
  | 'managed'
  | 'is'
  | 'was'
  | 'be'
  | 'been'
  | 'being'
  | 'have'
  | 'did'
  | 'got'
  | 'not';

const AUXILIARY_WORDS: Record<Auxiliary, string> = {
  will: `will 'll shall gonna going_to about_to plan_to plans_to planning_to plan_on plans_on planning_on plan_is_to next_step_is_to goal_is_to intent_to
    intend_to intends_to aim_to aims_to aiming_to expect_to expects_to expected_to scheduled_to hope_to hopes_to hoping_to let's
    volunteered_to volunteers_to offered_to promised_to committed_to signed_up_to tasked_with assigned_to
    took_an_action_to took_the_action_to took_an_action_item_to took_the_action_item_to has_an_action_to`,
  must: 'must need_to needs_to have_to has_to',
  wish: "should ought_to want_to wants_to would_like_to 'd_like_to",
  might: "would 'd might may wanted_to planned_to supposed_to used_to meant_to",
  can: 'can could',
  begin: `started_to began_to begun_to starting_to continue_to continues_to continued_to continuing_to trying_to tried_to
    in_the_process_of in_the_middle_of`,
  managed: 'managed_to was_able_to were_able_to been_able_to not_able_to got_to',
  is: "is are am 'm 're 's",
  was: 'was were',
  be: 'be',
  been: 'been',
  being: 'being',
  have: "have has had 've",
  did: 'did do does',
  got: 'got',
  not: 'not never',
};

export const AUXILIARIES: ReadonlyMap<string, Auxiliary> = new Map(
  (Object.entries(AUXILIARY_WORDS) as [Auxiliary, string][]).flatMap(([auxiliary, list]) =>
    list.split(/\s+/).map((words) => [words.replaceAll('_', ' '), auxiliary] as const),
  ),
);

const opening = (alternatives: string): RegExp => new RegExp(r`^${anyOf(alternatives)}\b`);

/** Verbs whose meaning is in the words after them. */
export const PHRASAL: Lookup<Cue> = [
  ['done', opening('passing_(?:now|again) working_(?:now|again)')],
  [
    'risks',
    opening(r`got_(?:stuck|blocked|delayed|held_up) (?:ran|running)_(?:into|out_of|late|behind|low)
      (?:found|discovered|getting|got)_(?:an?_|some_)?(?:\w+_)?(?:errors?|regressions?|failures?|issues|problems)(?!.*\bfix)`),
  ],
  [
    'in_progress',
    opening(r`(?:made|making)_(?:\w+_){0,2}(?:progress|headway|start) (?:got|getting)_started (?:picked|picking)_up (?:took|taking)_(?:over|on)
      moving_(?:forward|along|ahead) going_(?:well|smoothly) progressing working_on did_(?:some|more)_work`),
  ],
  [
    'talk',
    opening(r`made_(?:sense|it_clear|the_point|a_(?:point|comment|suggestion)) brought_up went_(?:over|around|well|badly|fine|on|to)
      (?:gave|provided|shared)_(?:an?_|some_|his_|her_|their_)?(?:\w+_)?(?:update|overview|thoughts|background|context|opinion)s?
      introduced_(?:him|her|them|my|our)sel\w+ (?:found|learned|learnt)_(?:it|that|how|a_lot) took_(?:\w+_){0,3}(?:off|longer|time|notes)
      (?:called|opened|closed)_the_(?:meeting|call|floor) got_(?:sick|busy|confused|lost) going_(?:to|on|forward) looking_(?:forward|good)
      (?:extracted|copied|taken|adapted)_from (?:reviewed|presented)_(?:the_)?(?:agenda|minutes|action_items)`),
  ],
];

const DAY = '(?:mon|tues|wednes|thurs|fri|satur|sun)day';

export const OPENING_TIME = new RegExp(
  r`^\W*(?:(?:and|but|so|also),? )?(?:(?:on|over|during|in|for|since|earlier|as of) )?(?:(?:this|last|next|the|the past|the last) (?:week(?:end)?|sprint|time|month|morning|afternoon|night|meeting)|${DAY}|tomorrow|so far|for now|right now|in addition|after that|as a team)\b,? `,
  'i',
);

/** A time that is still to come. */
export const DEADLINE = wordsOf(
  r`(?:by|before|until)_(?:the_)?(?:${DAY}|tomorrow|tonight|next|this|end|eo[dwm]|\d|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*_\d+)
    (?:next|this_coming)_(?:week|sprint|month|release|${DAY}) tomorrow asap soon shortly`,
);

/** A question or a supposition: nothing in the sentence from here on is news. */
export const SUPPOSING =
  /[?？]$|^(?:if|unless|whether|suppose|imagine|assuming|ideally|maybe|perhaps|what|how|why|should (?:we|i|it|the|this)|for example|e\.g)\b|^(?:如果|假如|假设|倘若|要是|若是|是否|能否|一旦|万一|比如|例如|建议)/i;

/** A guess, or history: whatever its verb, it is no news. */
export const HEDGED =
  /^(?:(?:but|and|so|or) )?(?:maybe|probably|perhaps|possibly|in the past|in theory|originally|historically|traditionally|typically|usually|used to|back in)\b/i;

/** A statement in the present or the future, which a heading such as "Last week" doesn't make finished work. */
export const PRESENT =
  /\b(?:am|is|are|will|should|would|could|might|may|want|hope|need|plan|think)\b|'(?:m|re|ll|d)\b|希望|打算|应该|需要/i;

/** Work that is plainly still going on, whatever heading it stands under. */
export const STILL = /^(?:(?:i'm|i am|we're|we are|still|currently) ){0,2}working on\b|^(?:目前|当前)?正在/i;

const PERSON = r`(?:@?[A-Z][\w.-]+|@[\w.-]+)(?: [A-Z][a-z]*\.?)?`;
const ASSIGNMENT = new RegExp(
  r`^(${PERSON}(?:(?:,? and | & | ?\+ ?|, |/| (?=@))${PERSON}){0,4})(?: to|,? please|,? pls) (?:also )?([a-z]+)\b(?=[ -]\S)`,
);

/** Whom "Ana to send the deck" names. Case matters: the name has a capital. */
export function assigneeIn(text: string): string | undefined {
  const [, names, verb = ''] = ASSIGNMENT.exec(text) ?? [];
  return isAction(verb) ? names : undefined;
}

/** An order or an intention: "finish the importer". "Test coverage is low" only opens like one. */
export function isOrder(text: string): boolean {
  const [, verb = '', rest = ''] = /^(?:to )?([a-z]+) (.{0,40})/i.exec(text) ?? [];
  const title =
    /^[A-Z][a-z]+(?: \(|$)/.test(rest) && /^(?:release|design|test|build|code|research|review|style)$/i.test(verb);
  return isAction(verb) && !title && !/^(?:\S+ ){0,2}(?:is|are|was|were|has|looks|seems)\b|^of\b/.test(rest);
}

/** Verbs with no tense, which under "this week's work" report a result where others report only effort. */
export const RESULT = holding(r`
  ^(?:本周|并且?|同时|另外|初步|成功|协助|配合|独立|参与|主要|重点){0,2}${做完} ^(?!.*(?:预计|计划|下周))[^要请需须待将拟应未没想再]*(?:完成|上线|修复|合入|发布)(?:[。.)）]|（[^（）]{1,20}）)?$
 ^(?!.*(?:开始|尝试|继续|出现|遇到|[花用]了))[^。]*?(?<![为除不没到])了(?![解。，]|$)
  ^(?:基本)?掌握 ^(?:set_?up|read|cut|put|split|shut_down)_`);

/** Work that may go on for weeks, so naming it does not say that it is over. */
const OPEN_ENDED = anyOf(
  '学习 阅读 调研 测试 验证 开发 设计 编写 撰写 排查 定位 分析 了解 熟悉 研究 联调 调试 训练 评估 沟通 协商 协调 建设 复习 对接 招聘 处理 优化 完善 review',
);

/** A bare verb and its object, in a list of the week's work. Above other lines the same words name a subject: 配置管理. */
export const DEED = new RegExp(`^(?!${OPEN_ENDED})${做}(?<=..)(?![器组员者人方])..`, 'i');

/** A problem that is over. */
export const SETTLED = wordsOf(
  r`(?:now|since|been|was|were|is|are|got|we|i)_(?:fully_|finally_|quickly_|eventually_)?(?:resolved|fixed|solved|unblocked|cleared|mitigated) no_longer_(?:blocked|an_issue|a_blocker)`,
  '已经?(?:得到|被)?(?:解决|修复|解除|恢复|消除)',
);

/** Where a sentence may turn from one kind of news to another. */
export const CLAUSE_BREAK = new RegExp(
  r`[，；;] ?|, (?!which |who )(?:and |but |then |so )?| (?:but|and then|and|so|&) (?=(?:i |we |s?he |they )?(?:will|am|is|are|now|still|started|began|continu(?:ed|ing)|working|going to|plan|plans|planning|hope|needs? to|not|\w+n't|currently|waiting|blocked)\b|(?:i|we)')| but | [-–—] | (?:->|=>|→) `,
  'gi',
);

/** Words that make a deed history, or something that is asked for. */
export const NOT_NEWS = wordsOf(
  r`last_(?:year|month|quarter) (?:weeks|months?|years?|a_while|long)_ago back_in_\w+ ^originally ^previously`,
  '限[期时] 务必 去年 上个?月 上季度 早[在前] 此前 曾经?(?=[在于做])',
);

/** A clause whose subject or object is only a pronoun. */
export const POINTS_BACK =
  /^(?:it|they|(?:this|that)(?= (?:is|was|has|will)\b))\b|^(?:\S+ ){1,5}(?:it|them|(?:this|that)(?=\W*$| (?:on|by|next|last|today|yesterday|tomorrow)\b))\b|^.{0,12}(?:它|[该此]问题|这个问题|将其|对此)/i;

/** A sentence that explains the one before it. */
export const CAUSE =
  /^(?:the (?:root )?(?:cause|reason|culprit)|(?:this|that|it) (?:is|was) (?:because|caused by|due to)|(?:it )?turn(?:s|ed) out|caused by|because|(?:根本|主要)?原因|因为|由于)/i;

/** Words that make a line somebody's suggestion. */
export const TENTATIVE = wordsOf(
  'suggest(?:s|ed|ion)? recommend(?:s|ation)? maybe perhaps probably could might should_we',
  '建议 或许 也许 可能会 是否 要不',
);
