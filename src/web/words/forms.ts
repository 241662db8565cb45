// The words of forms: their mistakes, drafts and defaults.
type Table = Partial<Record<string, string>>;

export const en = {
  mistakes: {
    check: (labels: string[]) => `Not sent. Check: ${labels.join(', ')}`,
    unfinished: 'Finish this, or clear it',
    number: 'It must be a number',
    integer: 'It must be a whole number',
  },
  draft: { restored: 'What you typed before is still here.', discard: 'Start over' },
  leftover: (name: string) => `${name} holds a value that the form no longer asks for:`,
  typeGone: (name: string) => `The daemon no longer has the type ${name}. Choose another.`,
  yourZone: (zone: string) => `In your time zone, ${zone}.`,
  startsAsDefault: 'Filled in with the default at first.',
  withDetails: 'Give details for each',
  taskInput: 'Input',
  timing: { ofTask: 'Start later, deadline and tags', ofRuns: 'Deadline and tags' },
  /** The names of a field's fixed values, by its path and the value. */
  choices: {
    'schedule.catchUp latest': 'Run the latest',
    'schedule.catchUp none': 'Run none',
    'schedule.catchUp all': 'Run them all',
    'schedule.overlap skip': 'Skip the new run',
    'schedule.overlap queue': 'Wait its turn',
    'schedule.overlap allow': 'Run beside it',
  } as Table,
};

export const zh: typeof en = {
  mistakes: {
    check: (labels) => `未提交。请检查：${labels.join('、')}`,
    unfinished: '请填写完整，或将其清空',
    number: '必须是数字',
    integer: '必须是整数',
  },
  draft: { restored: '已保留你之前填写的内容。', discard: '重新填写' },
  leftover: (name) => `${name} 中有一个表单不再接受的值：`,
  typeGone: (name) => `守护进程已没有 ${name} 这个类型，请另选一个。`,
  yourZone: (zone) => `按你所在的时区（${zone}）。`,
  startsAsDefault: '初始内容为默认值。',
  withDetails: '逐项详细设置',
  taskInput: '输入',
  timing: { ofTask: '延后开始、截止时限和标签', ofRuns: '截止时限和标签' },
  choices: {
    'schedule.catchUp latest': '补跑最近一次',
    'schedule.catchUp none': '不补跑',
    'schedule.catchUp all': '全部补跑',
    'schedule.overlap skip': '跳过这一次',
    'schedule.overlap queue': '排队等候',
    'schedule.overlap allow': '同时运行',
    'agent.strategy none': '不压缩',
    'agent.strategy window': '只留最近几轮',
    'agent.strategy per-result': '逐条摘要',
    'agent.strategy task-aware': '围绕目标压缩',
    'weekly-report.language en': '英文',
    'weekly-report.language zh': '中文',
  },
};
