import { count, figure } from './count.ts';

export const en = {
  title: 'Log',
  of: (step: string) => `Log of ${step}`,
  stack: 'Stack and log',
  search: 'Search the log',
  step: 'Step',
  anyStep: 'All steps',
  lines: (number: number) => count(number, 'line'),
  found: (number: number, all: number) => `${number.toLocaleString('en')} of ${count(all, 'line')}`,
  dropped: (number: number) => `The first ${count(number, 'line')} are not shown. Choose a step to see more of it.`,
  none: 'Nothing has been logged.',
  noMatch: 'No line matches.',
  inPlace: 'Show this line in its place',
  attempt: (number: number) => `Attempt ${number}`,
  latest: 'Go to the end',
  live: 'Following',
  whole: 'The whole log',
};

export const zh: typeof en = {
  title: '日志',
  of: (step) => `${step} 的日志`,
  stack: '堆栈与日志',
  search: '搜索日志',
  step: '步骤',
  anyStep: '全部步骤',
  lines: (number) => `${figure(number)} 行`,
  found: (number, all) => `${figure(number)} / ${figure(all)} 行`,
  dropped: (number) => `最前面的 ${figure(number)} 行未显示。选择一个步骤可看到它的更多内容。`,
  none: '还没有日志。',
  noMatch: '没有匹配的行。',
  inPlace: '在上下文中查看此行',
  attempt: (number) => `第 ${number} 次尝试`,
  latest: '跳到末尾',
  live: '实时跟随',
  whole: '完整日志',
};
