// Words that tell how much a manager needs to know of something. They never decide its section.
import { holding, type Lookup, wordsOf } from '../sources/words/pattern.ts';

const r = String.raw;

/** Each row that matches adds its weight. */
export const SIGNALS: Lookup<number> = [
  [
    8,
    wordsOf(
      r`outages? downtime incidents?(?!_(?:response|process|template|runbook|channel)) (?:went|was|were|is|are|been)_(?:down(?!_(?:to|by|from|\d))|offline|unavailable|unreachable) p0 sev[-_]?[01]
        data_(?:loss|leak|corruption) breach(?:ed)? lost_(?:\w+_)?(?:data|orders|payments) (?:double|over)[-_]?charg\w+ charged_(?:\w+_)?twice (?:customers|users|nobody|no_one)_(?:could|can)(?:_not|not|n't|'t) rolled_back post-?mortem`,
      '故障(?!演练|排查手册) 宕机 事故 中断(?!处理|向量|控制) 不可用 瘫痪 数据(?:丢失|泄露) 丢单 资损 重复扣[款费] 回滚',
    ),
  ],
  [
    7,
    wordsOf(
      r`slip(?:s|ped|ping)? delayed postponed pushed_(?:back|out|to) (?:miss|misses|missed|past)_(?:\S+_){0,3}(?:deadline|date|launch|milestone) behind_schedule overdue at_risk over_budget
        (?:days?|weeks?|months?)_(?:late|behind) (?:won't|not)_(?:be_ready|make_(?:it|the))`,
      '延期 推迟 延后 顺延 逾期 滞后 赶不上 来不及 超支 无法按[时期]',
    ),
  ],
  [
    6,
    wordsOf(
      r`releas(?:ed?|ing)_(?:\S+_){0,3}(?:v|version_)?\d+\.\d+\S* v?\d+\.\d+\S*_(?:\w+_){0,3}(?:released?|out|shipped|published) (?:shipped|published|cut|tagged)_(?:\S+_){0,2}(?:v|version_)?\d+\.\d+\S*
        launched (?:went|is|are|now|go|goes|going)_live generally_available general_availability (?:shipped|released|rolled_out|deployed)_(?:\S+_){0,8}to_(?:all|every\w*|customers|users|prod\w*|both)`,
      r`(?:正式|全量)(?:发布|上线) 发版 发布了?.{0,16}(?:v?\d+\.\d+|版本) \d+\.\d+.{0,8}(?:发布|上线)`,
    ),
  ],
  [
    5,
    wordsOf(
      r`vulnerabilit(?:y|ies) cve-\d+ ghsa security_(?:fix|hole|issue|flaw|release|patch|advisory|audit) exploit xss injection breaking(?:_changes?)?`,
      '漏洞 安全(?:问题|隐患|修复) 不兼容',
    ),
  ],
  [
    3,
    wordsOf(
      r`contract(?:s|ual)? budget funding grant revenue sponsor\w* lawsuit legal compliance audit deadline milestone hired? resign\w* stepping_down leaving elect(?:ed|ion) deprecat\w+ end[-_]of[-_]life cancell?ed (?:all|every|key|major)_(?:customers?|users|clients?) \d+k`,
      r`合同 签约 预算 经费 赞助 营收 合规 里程碑 截止 离职 入职 选举 当选 验收 全部(?:客户|用户|商户) \d万`,
    ),
  ],
  [
    2,
    wordsOf(
      'released? shipped launch production customers? critical urgent major crash(?:es|ed)? panic regression deadlock corrupt\\w* leak',
      '发布 上线 线上 生产 客户 紧急 严重 重大 崩溃',
    ),
  ],
];

/** A commit's own word for its kind, as in `feat(api): …`, and a tracker's labels. */
export const KINDS: Lookup<number> = [
  [5, /^(?:breaking|security|incident|semver-major)/i],
  [3, /^(?:feat|feature|epic|semver-minor)$/i],
  [1, /^(?:fix|bug|bugfix|perf|enhancement|story)$/i],
];
export const CHORE_KIND =
  /^(?:chores?|docs?|documentation|tests?|ci|build|style|refactor|deps|dependencies|lint|typo|maintenance|i18n)$/i;

export const CHORE = holding(r`
  \b(?:typos?|spelling|grammar|whitespace|trailing_spaces?|lint(?:er|ing)?|formatter|prettier|(?:re)?formatt(?:ed|ing)|unused|stale_branch(?:es)?|dead_(?:link|code)|broken_links?|lock_?file|copyright|readme|changelog|alt_text|tooltip|padding|cheatsheets?|docstrings?|code_comments?|a_comment|fixtures?|flaky_tests?|debug_log\w*)\b
  ^(?:bump(?:ed)?|tid(?:y|ied)|clean(?:ed)?_?up|renamed?|reword(?:ed)?|reorder(?:ed)?|reformat|sorted|archived?|trim(?:med)?|align(?:ed)?|tweak(?:ed)?|refactor(?:ed)?|prepare_(?:for_)?v?\d)\b
  ^(?:updated?|upgraded?|pin(?:ned)?)_(?:the_|dev_)?(?:dep\w+|docs|documentation|translations|contributors|sponsors|\S+\.(?:md|ya?ml|json))\b ^v?\d+\.\d+\.\d+\S*$ ^(?:add(?:ed)?|fix(?:ed)?)_(?:an?_|more_|some_|missing_)?(?:\w+_)?tests?\b
  错别字 拼写 标点 缩进 注释 格式化 重命名 间距 配色 版权年份 (?:无用|废弃|过期|失效)的?(?:代码|分支|链接|文档|开关) 通讯录 头像 考勤 ^(?:整理|清理|归档|校对|对齐)`);

/** In a commit's subject, these name the project's own scaffolding. */
export const SCAFFOLDING = wordsOf(
  r`tests? testing ci workflows? dependenc(?:y|ies) deps docs documentation comments? makefile justfile dockerfile \w+\.sh lint\w* mypy coverage benchmarks?`,
  '测试用例 单测 依赖 文档',
);

/** The kind of a commit that does not name its own. */
export const OPENINGS: Lookup<number> = [
  [2, /^(?:add|allow|support|introduce|implement|enable|show|新增|支持|实现)/i],
  [1, /^(?:fix|prevent|修复)/i],
];

/** Waiting for one of these holds nobody up for long. */
export const SMALL_WAIT = /^(?:waiting|等待?).{0,20}(?:review|feedback|comments|reply|评审|回复)/i;
