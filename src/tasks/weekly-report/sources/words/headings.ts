import type { Section } from '../../entries/entry.ts';
import { anyOf, exactly, type Lookup, wordsOf } from './pattern.ts';

/**
 * What a heading says of the lines below it. Besides the sections: `worked` (worked on, finished or not), `past`
 * (yesterday, last week), `today`, `goals` (set for the period now ending, or at an earlier meeting), `issues`
 * (problems in a status report, topics elsewhere), `neutral` and `noise`.
 */
export type Role = Section | 'worked' | 'past' | 'today' | 'goals' | 'issues' | 'neutral' | 'noise';

const r = String.raw;

/** Headings, and `Name: value` fields, that hold nothing to report. */
export const NOISE_HEADING = exactly(r`
  (?:meeting_|list_of_|team_|members_|also_|other_)?(?:attendees?|attendance|participants?|present|absent|absentees|members)
  in_attendance attending attended(?:_by)? not_present apologies regrets guests? invitees roll_call who(?:'s|_is)_here people
  (?:meeting_)?(?:chair|host|facilitator|moderator|scribe|roles|link|info(?:rmation)?|details|logistics|location|place|room|id)
  note[-_]?takers? minute[-_]?takers? notes_by minutes_by secretary (?:video_|meeting_|zoom_)?recordings? zoom dial[-_]?in venue
  (?:useful_|related_|quick_)?links? references? resources see_also table_of_contents? contents toc legend template
  next_(?:meeting|call|sync)s?(?:_date|_time|_host)? upcoming_meetings scheduled_meetings call_to_order adjourn(?:ment|ed)?
  introductions? ice_?breakers? welcome kudos shout[-_]?outs? thanks acknowledge?ments (?:new_)?contributors code_of_conduct
  acceptance_criteria success_criteria exit_criteria definition_of_done votes? voting poll mood morale how_i_feel duration
  (?:proposed|draft|possible|suggested)_(?:resolution|decision)s? passcode password dates?_ranges? (?:personal_|self[-_])(?:reflections?|appraisal|assessment|evaluation) reflections? lessons_learn(?:ed|t) tags cc bcc from to sent
  not_here excused (?:community_|team_)?attendance (?:start|end)_time timekeeper observers? check[-_]?in_question opening closing housekeeping antitrust_(?:policy|notice)
  approval_of_(?:the_)?(?:\w+_)?(?:agenda|minutes) (?:agenda|minutes)_(?:approval|review) (?:what_(?:i|we)_)?learn(?:ed|t|ings?) appendix attachments? screenshots? glossary
  (?:hours|time)_(?:spent|worked|logged)(?:_this_week)? (?:total_|weekly_)?hours full_changelog
  (?:参会|与会|出席|列席|缺席|请假|参加|参与|到会|应到|实到)(?:人员|人|者|成员|名单|情况|人数)? (?:会议)?(?:主持|记录)[人员者] 主持
  会议(?:基本)?(?:信息|地点|链接|名称|主题|形式|方式|录屏|录像|回放|时长|号) 地点 录屏 录像 回放 本期视频 会前必读 前情提要 目录 图例
  下次(?:会议|例会).{0,5} (?:相关|参考)(?:链接|资料|文档|文献) 链接 附件 附录 欢迎新.{1,3} (?:新人|新成员)?自我介绍 致谢 投票(?:结果)?
  (?:导师|老师|领导|主管|组长|个人|自我)(?:点评|评价|评语|感想|感悟|心得) (?:本周)?(?:心得|感想|感悟|收获|体会|反思)(?:[与和及]?(?:体会|感想|收获|总结|反思))?
  招募.{0,8} 招聘(?:信息|启事) we(?:'re|_are)_hiring open_positions 卷首语 前言 后记 结语 (?:会议|项目|栏目)简介 如何(?:参与|参会|加入) (?:会议)?(?:纪律|须知) sub-?teams? team_(?:name|members) about_(?:us|this_\w+) how_to_(?:join|participate|contribute)
  (?:问题)?疑惑[与和及]解答 答疑 闲言碎语 碎碎念 (?:项目|需求)?背景(?:介绍)? (?:预期)?收益 background motivation 验收(?:标准|条件) 完成标准 会[前中后]要点 填写说明 抄送 收件人 发件人`);

/** The first row that matches a heading made only of these words and FILLER gives its role. */
export const ROLES: Lookup<Role> = [
  [
    'neutral',
    wordsOf(
      'proposed proposals? decisions?_(?:needed|required|to_make) questions?_for',
      '待(?:决策|讨论|决定|议) 提案',
    ),
  ],
  [
    'goals',
    wordsOf(
      `(?:previous|last|prior|old|past)(?:_(?:week|meeting|sprint|time)(?:'?s)?)?_(?:action|goal|plan|to-?do|objective)s?
       (?:action_items?|actions|goals|plans?|tasks)_(?:review|from|for_last) review_(?:of_)?action (?:had_)?planned_(?:to_do|for)_(?:this|last) original_(?:goal|plan)s?
 (?:expected|desired|target)_(?:deliverable|outcome|result)s?`,
      '上(?:周|次|期)(?:会议)?的?(?:工作)?(?:计划|待办|目标|行动|遗留) 计划完成情况 预期(?:成果|产出|结果) (?:工作|任务|会议)(?:要求|部署|布置) 遗留(?:事项|任务|工作) (?:本周|这周|今[天日])的?(?:主要|重点)?任务(?!完成|进|总结|回顾)',
    ),
  ],
  [
    'done',
    wordsOf(
      '(?:resolved|fixed|solved|closed|cleared)_(?:issue|problem|blocker|risk|bug)s? (?:issue|problem|blocker|bug)s?_(?:resolved|fixed|solved|closed)',
      '已?解决的?问题 问题修复',
    ),
  ],
  [
    'risks',
    wordsOf(
      `block(?:ers?|ed|ing|s|ages?) risks? impediments? obstacles? roadblocks? challenges? concerns? problems? difficult(?:y|ies)
       stuck waiting(?:_on|_for)? on_hold known_(?:issues?|bugs?) help_(?:needed|wanted) needs?_(?:help|attention) lowlights? (?:didn't|did_not)_go_well went_wrong setbacks? pain_points? bottlenecks? struggles? troubles? threats? showstoppers?
       at_risk (?:support|assistance)_(?:needed|required) (?:open|outstanding|unresolved|current)_(?:issues|bugs) went_(?:badly|poorly) (?:didn't|did_not)_work
       (?:issues?)_(?:faced|encountered) in_(?:my|our|your|the)_way delay(?:s|ed) escalations? off_track hurdles? (?:red_)flags?
       keep(?:s|ing)?_(?:us|me)_(?:up|awake)(?:_at_night)? headaches? worries watch[-_]?(?:outs?|list) on_fire snags (?:slowing|holding)_(?:us|me)_(?:down|back|up) trouble_spots speed_bumps headwinds`,
      `风险 阻塞 阻碍 障碍 困难 卡点 难点 瓶颈 挑战 搁置 延期 求助 (?:存在|遇到|面临|当前|遗留|已知|待解决|未解决|主要|现有|出现)的?(?:主要)?问题
       需要?的?(?:协调|协助|支持|帮助) 待协调 所需(?:支持|资源|帮助) 资源需求 隐患 痛点 堵点 难题 不足 待解决 问题[与和及](?:建议|解决|对策|反馈)`,
    ),
  ],
  [
    'next',
    wordsOf(
      'next tomorrow upcoming coming(?:_up)? future following_week week_ahead looking_ahead will going_to start_doing to_be_(?:done|completed) plan(?:s|ned|ning)?_to outlook on_deck on_the_horizon in_the_queue around_the_corner coming_soon lined_up queued_up down_the_(?:road|line) going_forward moving_forward intend_to',
      '下个?一?(?:周|步|阶段|月|期|星期|迭代) 未来[一两二双]?周? 后续 接下来 明[天日] 展望 之后 待完成 要完成 [计预][划计]完成 下次 后[一两二三][日天周] 将要 即将 打算 会后',
    ),
  ],
  [
    'in_progress',
    wordsOf(
      `in[-_]progress wip ongoing on-going doing underway working_on in[-_]flight current_(?:work|stuff|tasks?|projects?|focus) (?:in|under)_(?:review|development|testing) currently
       not_(?:yet_)?(?:done|completed?|finished) (?:in|un)completed? unfinished partially(?:_done|_completed?)? carr(?:y|ied)[-_]?over unreleased under_way in_the_works cooking brewing in_the_oven on_the_(?:stove|go|workbench|bench) in_motion on_(?:my|our)_plates? under_construction active_(?:work|tasks|projects) (?:pending|awaiting|needs)_review`,
      '进行中 正在(?:进行|做|处理|推进)? (?:开发|推进|处理|测试)中 未完成 在做 在办 (?:当前|目前)(?:工作|任务)',
    ),
  ],
  [
    'decisions',
    wordsOf(
      'decisions? decided consensus resolutions? agreed agreements? conclusions? motions? verdict outcome calls_(?:we_)?made settled',
      '结论 决议 决定 决策 共识 议定 (?:讨论|表决)结果 达成一致',
    ),
  ],
  ['worked', wordsOf('worked(?:_on)?', '完成情况 完成进度')],
  [
    'done',
    wordsOf(
      `done completed? finished shipped released merged delivered resolved closed launched landed deployed accomplish(?:ed|ments?)
       achieve(?:d|ments?) reviewed submitted implemented wins success(?:es)? finished_up out_the_door in_the_bag over_the_line off_(?:my|our)_plates? (?:wrapped|crossed|ticked|checked)(?:_up|_off) (?:went|now|gone)_live in_the_books victories actions?_taken added changed fixed removed deprecated (?:bug_?|hot)?fixes what's_(?:new|changed)`,
      '已?完成 已(?:合入|合并|修复|解决|上线|发布|交付|办) 成果 产出 亮点 成绩',
    ),
  ],
  [
    'next',
    wordsOf(
      'to[-_]?dos? action(?:s|_items?|_points?)? follow[-_]?ups? plan(?:s|ned)? backlog not_started assignments remaining later roadmap homework (?:tasks?|work)_(?:assigned|distribution|allocation|division) assigned_tasks division_of_(?:work|tasks|labou?r) pending_(?:tasks|work|items)',
      '待办 待处理 待跟进 未开始 行动[项点]? 排期 计划 规划 安排 任务分配 分工',
    ),
  ],
  ['goals', wordsOf('goals? objectives? priorit(?:y|ies) focus targets commitments', '目标')],
  [
    'past',
    wordsOf(
      'yesterday last_(?:week|sprint|time|month) previous_(?:week|sprint) past_week did since highlights? went_well contributions? recap opened initiated',
      '昨[天日]',
    ),
  ],
  ['today', wordsOf('today', '(?!)')],
  [
    'worked',
    wordsOf('this_(?:week|sprint) progress activities work', '本周 这周 上周 今[天日] 本[月期] 近期 进展 进度 工作'),
  ],
  ['issues', wordsOf('issues?', '问题')],
  [
    'neutral',
    wordsOf(
      `prs? projects? teams? people updates? notes? discussions? agenda topics? minutes summary overview announcements? misc(?:ellaneous)? others? aob business general
       questions? ideas? comments? background context fyi metrics feedback status tasks? details? description contents? stand[-_]?ups? round[-_]?table around_the_table
 recurring_topics sub-?projects? new_business old_business`,
      '项目 动态 讨论 议程 议题 纪要 记录 备注 其[他它] 背景 总结 概述 概况 说明 建议 内容 通知 补充 任务',
    ),
  ],
];

/** Words that a heading may hold without being about anything in particular. */
export const FILLER = wordsOf(
  r`everyone(?:'s)? what(?:'s)? i(?:'m|'ve|'ll)? we(?:'re|'ve|'ll)? you my our your the an? any(?:thing)? is are am was were be been being do have has had got get
    of for on in to and or with at up so far from by that this these there key main major top new open current recent important potential
    outstanding pending overall individual team project weekly daily week(?:'?s)? sprint day month meeting stand-?up items? steps? points? list
    things stuff made taken reached faced encountered identified needed mitigations? solutions? dependencies asks? prs? pull requests?
    tickets? features? stories milestones? period last previous review log report accomplish complete achieve planning working high level s
    two few weeks days coming up (?:mon|tues|wednes|thurs|fri)day iteration cycle quarter phase q\d session run ran into face encounter facing main
    actually really still currently everyone each all members? short long term immediate additional further general specific technical notable
    significant possible anticipated expected updated revised suggested owners? deadlines? dates? during about until before after since
    want need hope should must can could not may it them they he she who how where when which if as some more time call sync check-?in
    deliverables? efforts? areas? remarks action commit start continue finish focus attention resolution strategies along way`,
  `的 与 和 及 以及 或 并 主要 重点 重要 具体 详细 当前 目前 相关 个人 团队 小组 项目 会议 本次 立即 事项 事宜 情况 列表 清单 汇报 汇总 回顾 简述 小结 同步
   需要? 解决方[案法] 解决办法 解决 措施 应对 对策 预警 提示 分析 描述 学习 研究 点 项 一周 双周 两周 已 做了?什么 了 哪些 关键 核心 跟进 预期
   第?[一二三四五六七八九十两]+ 周 月份? 阶段 迭代 成员 各 组 本人 我们? 取得 开展 开发 如下 实施 方向 要点
   [两三]?[日天]内? 过程 中 内 上 所 要 将 做 干 什么 啥 事情? 有 是 还 会上 本阶段 阶段性 整体 总体 技术 业务 日常 实际 潜在 可能 评估 管理 跟踪 追踪 记录
   思路 方[案法式] 办法 原因 改进 及其 人员 责任人 负责人 部门 主 每人 大家 下来 形成 达成 一些 几 部分 简要 一览 明细 概览 状态 分配`,
  'gi',
);

/** A heading that says more than these still takes their role, when they open or close it. */
const PLAIN =
  anyOf(r`next_steps? next_week(?:'s)?(?:_plans?)? action_items? to-?dos? blockers? risks decisions accomplishments in_progress
  completed done updates? progress plans? goals challenges achievements 工作(?:计划|安排|总结|内容) 计划 风险 结论 待办
  下一?周(?:工作)?(?:计划|安排|工作|目标) 下一步(?:工作)?(?:计划)? 后续(?:工作|计划|安排|行动) 本周(?:工作|进展|完成)(?:总结|内容|情况)? 存在的?问题 待办(?:事项)? 进展`);
export const OPENS_WITH_LABEL = new RegExp(
  `^(${PLAIN})(?: (?:for|from|on|in|before|by|and|[-–—|&/]) | ?: ?)(.+)$`,
  'i',
);
export const CLOSES_WITH_LABEL = new RegExp(`^(.+?)(?:'s |的| [-–—|] | |(?<=[\u4e00-\u9fff]))(${PLAIN})$`, 'i');

/** Phrases so plain that a short heading which holds one takes its role, whatever else it says. */
export const TELLING: Lookup<Role> = [
  [
    'next',
    wordsOf(
      `next_steps action_(?:items|points) to-?dos? (?:plans?|goals?|tasks?|work|priorities|focus)_(?:\\w+_){0,3}(?:next|coming|following|upcoming)_(?:week|sprint|meeting|month|milestone|iteration)
       ^(?:for_)?next_(?:week|sprint) ^tasks_for ^to_be_done ^(?:upcoming|future|planned|remaining)_(?:\\w+_)?(?:work|tasks|plans)`,
      '^下个?一?(?:周|步|阶段) 待办 行动项 任务(?:分配|安排|分工) (?:后续|未来|接下来).{0,8}(?:计划|规划|安排|工作|任务) 计划完成的',
    ),
  ],
  [
    'risks',
    wordsOf(
      '^(?:blockers|roadblocks|impediments) ^(?:risks|challenges)_(?:and|&|to|with) (?:problems|issues|challenges|difficulties)_(?:\\w+_)?(?:faced|encountered)',
      '(?:遇到|存在|面临)的.{0,6}(?:问题|困难|风险) ^风险[与和及、]',
    ),
  ],
  [
    'done',
    wordsOf(
      'accomplishments achievements ^(?:completed|finished|merged|closed)_(?:\\w+_)?(?:tasks|work|items|prs|issues|stories|tickets) ^(?:tasks|work|items)_(?:done|completed)',
      '已完成的?(?:工作|任务|事项|内容|功能) (?:合入|合并)的?(?:pr|代码)?$',
    ),
  ],
  ['decisions', wordsOf('decisions_(?:made|taken|reached)', '(?:会议|讨论)(?:结论|决议)')],
];

/** A heading that asks how things were, not what happened. */
export const APPRAISAL = wordsOf(
  'learn(?:ed|t)? feel(?:ing)? enjoy(?:ed)? awesome proud grateful skills functioning rate',
  '感受 感想 心情 收获',
);

/** In a changelog, these group finished work too. */
export const CHANGE_HEADING = wordsOf(
  'features? improvements? enhancements? changes security performance documentation docs bugs? chores? dependencies others? misc\\w* unreleased',
  '新增 修复 优化 变更 移除 改进 功能 特性',
);
export const CHANGELOG_TITLE =
  /change[-_ ]?log|release[-_ ]?notes|^(?:changes|history|news|releases)(?:\.\w+)?$|更新日志|更新记录|变更日志|版本记录|发布说明/i;

/** The names of files that are a list of one kind. Other words for a section are as likely a subject of work. */
export const LIST_NAME = wordsOf(
  'to_?dos? done completed shipped accomplishments next plans? action_items blockers risks decisions? (?:decision|risk)_log',
  '待办 计划 已?完成 风险 决议',
);

export const AGENDA = /^(?:(?:meeting )?agenda(?: items)?|(?:会议)?议程)$/i;
export const MINUTES = /会议|纪要|例会|周会/;
export const LAST_PERIOD = /^(?:last week|yesterday|上周|昨[天日])/i;
export const THIS_PERIOD = /^(?:this week|(?:本周|这周|今[天日])(?:主要|重点)?(?:工作)?(?:内容|重点)?)$/i;

/** A title names the document, not a project or a person. */
export const TITLE = wordsOf(
  'meetings? minutes notes? stand-?ups? syncs? reports? weekly daily updates? status agenda journal diary log call scrum retro\\w* check-?in planning kick-?off all[-_]hands 1:1 week sprint wk',
  '周报 日报 月报 例会 会议 纪要 周会 站会 晨会 动态 汇报 总结 日志 第.{1,3}周',
);
