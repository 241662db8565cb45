import { exactly, type Lookup } from './pattern.ts';

export type Field =
  | 'title'
  | 'detail'
  | 'status'
  | 'resolution'
  | 'progress'
  | 'owner'
  | 'author'
  | 'project'
  | 'team'
  | 'key'
  | 'url'
  | 'finished'
  | 'updated'
  | 'date'
  | 'started'
  | 'created'
  | 'due'
  | 'sprint'
  | 'labels'
  | 'note';

/** The names of table columns, and of `Name: value` fields in notes. */
export const FIELDS: Lookup<Field> = [
  [
    'title',
    exactly(`summary title subject (?:task|issue|item|ticket|card|story|feature)(?:_(?:name|title|summary))? tasks work(?:_item)? what activity
    deliverable milestone topic agenda_item discussion_points? user_story (?:bug|缺陷)_?(?:title|标题) 标题 主题 概要 摘要 (?:任务|工作|需求|功能)(?:名称|标题|内容|事项|项|描述)? 事项 里程碑`),
  ],
  ['detail', exactly('(?:task_)?description details? content body 描述 内容 详情 具体内容')],
  [
    'status',
    exactly(
      '(?:current_|task_|issue_)?(?:status|state) stage column list(?:_name)? section/column rag health (?:当前|任务|完成|进展|工作)?状态 完成情况 是否完成',
    ),
  ],
  ['resolution', exactly('resolution state_?reason 解决结果')],
  [
    'progress',
    exactly(
      'progress percent(?:age)? done_ratio %_?(?:complete|done)? (?:percent_)?complete_?%? completion(?:_%)? (?:当前|完成)?进度 完成[度率] 完成比例',
    ),
  ],
  [
    'owner',
    exactly(`owners? assignees? assigned(?:_to)? who responsible(?:_person)? lead dri pic person names developer dev engineer (?:team_)?members?  employee
    负责人 责任人 经办人 处理人 执行[人者] 组员 团队成员 当前处理人 开发人员 跟进人 指派给 成员 人员 姓名`),
  ],
  ['author', exactly('name author (?:prepared|written|reported|submitted)_by (?:汇报|报告|填写|填报|撰写)人 作者')],
  ['project', exactly('projects?(?:_name)? workstream epic(?:_name)? product (?:所属)?项目(?:名称)? 产品')],
  ['team', exactly('team components? area module repo(?:sitory)? (?:所属)?模块 部门 团队')],
  ['key', exactly('(?:issue_)?key (?:issue_|task_|ticket_)?(?:id|number) identifier iid 编号')],
  ['url', exactly('(?:html_|issue_|web_)?url link pr .{0,4}(?:链接|地址)')],
  [
    'finished',
    exactly(
      '(?:date_)?(?:resolved|completed|closed|merged|finished|done)(?:_?(?:at|on|date))? (?:completion|resolution)_date (?:实际)?(?:完成|解决|关闭)(?:时间|日期)',
    ),
  ],
  [
    'updated',
    exactly(
      '(?:last_)?(?:updated|modified)(?:_?(?:at|on|date))? changed_date last_(?:update|activity(?:_date)?) (?:最后)?(?:更新|修改)(?:时间|日期)',
    ),
  ],
  [
    'date',
    exactly(`(?:meeting_|report_)?date(?:_(?:and|&)_time|/time)? dates day when time week(?:_(?:of|ending|starting|beginning|commencing))? (?:reporting_)?period timestamp timeline timeframe date_range
    (?:会议|报告|汇报|填写|填报|记录|周报|起止)?(?:日期|时间|周期)(?:范围)? 周次`),
  ],
  ['started', exactly('started(?:_?at)? start(?:_date)? 开始(?:时间|日期)')],
  ['created', exactly('(?:created|opened)(?:_?(?:at|on|date))? 创建(?:时间|日期)')],
  [
    'due',
    exactly(
      'due(?:_(?:date|on|by))? deadline eta target(?:_date)? by_when 截止(?:时间|日期)? (?:计划|预计)完成(?:时间|日期) 期限 完成时限 ddl',
    ),
  ],
  ['sprint', exactly('sprints? cycle iteration(?:_path)? (?:所属)?迭代 冲刺')],
  ['labels', exactly('labels? (?:issue_|work_item_)?type 类型 标签')],
  ['note', exactly('notes? comments? remarks? discussion updates? notes/action_items 备注 说明')],
];

export const PRIORITY = exactly('priority prio severity urgency importance 优先级 严重程度 紧急程度 重要性');

/** Fields that describe the item above them and are no news themselves. */
export const DETAIL =
  exactly(`impact mitigation severity likelihood probability priority rationale reason why cause root_cause workaround solution context
  background effort estimate source 影响(?:范围)? 原因(?:分析)? 对策 (?:解决|应对|缓解)(?:方案|措施|办法|方法|思路)? 等级 优先级 理由 背景  (?:issue|demo)_?地址  收益`);
