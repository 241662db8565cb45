import type { Section } from '../../entries/entry.ts';
import { exactly, type Lookup, wordsOf } from './pattern.ts';

/** `dropped` is work that will not be done. `open` is unfinished, and says no more than that. */
export type Status = Section | 'dropped' | 'open';

/** The whole of a status cell, a tag in brackets, or what follows a last dash. */
export const STATUSES: Lookup<Status> = [
  [
    'dropped',
    exactly(`cancell?ed won'?t_?(?:do|fix) will_not_(?:do|fix) duplicated? invalid rejected declined abandoned dropped obsolete not[-_]planned
      withdrawn cannot_reproduce can't_reproduce not_a_bug out_of_scope descoped removed archived discarded superseded not_(?:needed|required|doing) works_?for_?me works_as_designed by_design
      closed_?[-–—:(]+_?(?:not_\\w+|duplicate|won'?t_\\w+)\\)? 设计如此 无法重现 已驳回 已?(?:取消|废弃|作废|拒绝|放弃|终止|撤销) 不做 (?:暂时)?取消.{0,4} 不予?(?:处理|解决|修复) 重复 无效`),
  ],
  [
    'done',
    exactly(`done completed? finished closed resolved fixed merged released shipped deployed delivered launched live published verified
      accepted landed implemented achieved signed[-_]off in_production mitigated 100(?:\\.0+)?_?%(?:_(?:done|completed?))?
      已经?(?:完成|合入|合并|修复|解决|上线|发布|交付|关闭|验收|结束|处理|实现|部署|办结|完结|提交|验证|通过|达成|结项|merge) (?:按[期时]|全部)?完成 完毕 关闭 验收通过`),
  ],
  [
    'risks',
    exactly(`blocked(?:_.{1,40})? blocker risks? stuck at[-_]risk off[-_]track delayed late overdue behind(?:_schedule)? on[-_]hold paused stalled impeded postponed deferred suspended slipping needs_(?:help|attention|info)
      waiting(?:_(?:on|for)_(?!review|merge).{1,40})? red amber 已?(?:阻塞|受阻|延期|延迟|逾期|暂停|搁置|挂起|滞后|暂缓)中? 被阻塞 暂时搁置 [有高]?风险`),
  ],
  [
    'in_progress',
    exactly(`in[-_]?progress wip doing started ongoing active underway working(?:_on_it)? on[-_]track green draft partial(?:ly_(?:done|completed?))?
      (?:in|under|code|peer|needs|pending|awaiting|ready_(?:for|to)|waiting_for)[-_](?:review|qa|test(?:ing)?|dev(?:elopment)?|merge|deploy(?:ment)?|release|uat|approval)
      in_(?:design|analysis|staging|process|work|flight) developing designing drafting changes_requested patch_available feedback
      review(?:ing)? testing qa uat implementing investigating (?:almost|nearly|mostly|half)_(?:done|completed?|finished)
      not_(?:yet_)?(?:done|completed?|finished|merged)(?:_yet)? incomplete unfinished
      (?:进行|开发|测试|处理|推进|评审|审核|联调|设计|实现|修复|调研|验证|实施|执行|跟进|排查|编写|review_?)中 正在(?:进行|处理|开发)? 持续(?:进行|跟进)?中? 正常
      (?:尚|暂|还)?[未没](?:完成|合入|合并|上线|发布) 待(?:合入|合并|测试|验收|审核|评审|发布|上线|验证|联调|_?review) (?:部分|基本)完成 已提测`),
  ],
  [
    'next',
    exactly(`to[-_]?do not[-_]?started unstarted planned backlog next up_next upcoming queued scheduled ready selected(?:_for_development)? triage icebox unscheduled proposed
      (?:product|sprint)_backlog ready_(?:for|to)_(?:dev(?:elopment)?|start|work|sprint) not_yet_started yet_to_start
      未(?:开始|启动) 待(?:办|开始|处理|开发|启动|排期|完成|做) 计划中 规划中 已排期`),
  ],
  ['decisions', exactly('decided agreed 已决定')],
  [
    'open',
    exactly(
      'open(?:ed)? new reopened pending unresolved assigned 新建? 打开 重新打开 未(?:解决|处理|修复) 待解决 激活',
    ),
  ],
];

export const SYMBOLS: Lookup<Status> = [
  ['done', /[✅✔✓☑☒√]|:(?:white_check_mark|heavy_check_mark|ballot_box_with_check|done):/u],
  ['risks', /[⛔🚫🛑🔴⚠🚨🚩⏸]|:(?:warning|no_entry|no_entry_sign|red_circle|rotating_light|octagonal_sign):/u],
  ['in_progress', /[🚧🔄🔁⏳⌛🟡🏗🔨🏃]|:(?:construction|hourglass(?:_flowing_sand)?|arrows_counterclockwise):/u],
  ['next', /[🔜⏭]|:soon:/u],
  ['open', /[☐⬜🔲□]|:white_large_square:/u],
  ['dropped', /[❌✗✘]/u],
];

/** Teams name their own statuses, such as "Dev in progress" or "Done - verified". One word in them usually tells. */
export const STATUS_WORDS: Lookup<Status> = [
  ['dropped', wordsOf("cancell?ed won'?t duplicate rejected abandoned obsolete", '取消 作废 废弃')],
  ['risks', wordsOf('(?<!not_)(?:blocked|delayed) hold stuck failed', '(?<![无未])(?:阻塞|延期|暂停|挂起)')],
  ['next', wordsOf('backlog to[-_]?do not_started refinement grooming', '未开始 待排期')],
  [
    'in_progress',
    wordsOf(
      '^(?:dev|development|code)_(?:done|complete) progress ^in_\\w+ (?:for|to_be|needs|awaiting|pending)_\\w+ review testing',
      '中$ ^待',
    ),
  ],
  [
    'done',
    wordsOf('^(?:done|closed|completed?|resolved|released|deployed|shipped|merged)', '^已(?:完成|上线|发布|关闭|解决)'),
  ],
];

/** Answers in a column headed "Done?". */
export const YES = exactly('y yes true x 1 是');
export const NO = exactly('n no false 0 否');
