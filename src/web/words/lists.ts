// The words of the task list's tags and times, and of bulk actions.
import { count, figure } from './count.ts';

export const en = {
  rows: {
    tags: 'Tags',
    starts: (when: string) => `starts ${when}`,
    deadline: (when: string) => `deadline ${when}`,
  },
  bulk: {
    open: 'Act on all that match',
    noFilter: 'Search or choose a filter first. The action is then taken for every task that matches, on all pages.',
    matched: (number: number) => `${count(number, 'task')} ${number === 1 ? 'matches' : 'match'}, on all pages.`,
    action: 'Action',
    actions: { retry: 'Retry', pause: 'Pause', resume: 'Resume', cancel: 'Cancel', delete: 'Delete' },
    does: {
      retry: 'Tries failed, crashing or stalled steps again.',
      pause: 'Starts no more steps of those that have not ended.',
      resume: 'Carries on those that are paused, or whose code has changed.',
      cancel: 'Stops those that are not done, with their children, and undoes their steps. This is final.',
      delete: 'Removes those that have ended, with their history. Their files in out/ stay. This is final.',
    },
    unfit: 'A task that the action does not fit is left as it is.',
    confirm: (action: string, number: number) => `${action} ${count(number, 'task')}`,
    changed: (action: string, number: number, all: number) =>
      `${action}: done for ${number.toLocaleString('en')} of ${count(all, 'task')}.`,
    refused: (number: number) => `Left as ${number === 1 ? 'it was' : 'they were'}:`,
  },
};

export const zh: typeof en = {
  rows: { tags: '标签', starts: (when) => `${when}开始`, deadline: (when) => `${when}截止` },
  bulk: {
    open: '批量操作',
    noFilter: '请先搜索或选择筛选条件。操作将作用于所有符合条件的任务，不限于当前页。',
    matched: (number) => `共有 ${figure(number)} 个任务符合条件（含其他页）。`,
    action: '操作',
    actions: { retry: '重试', pause: '暂停', resume: '继续', cancel: '取消', delete: '删除' },
    does: {
      retry: '重新尝试失败、崩溃或停滞的步骤。',
      pause: '尚未结束的任务不再开始新步骤。',
      resume: '让已暂停或代码已变更的任务继续。',
      cancel: '停止未完成的任务及其子任务，并撤销已做的步骤。无法恢复。',
      delete: '删除已结束的任务及其历史，out/ 中的文件会保留。无法恢复。',
    },
    unfit: '不适用此操作的任务保持不变。',
    confirm: (action, number) => `${action} ${figure(number)} 个任务`,
    changed: (action, number, all) => `${figure(all)} 个任务中，已${action} ${figure(number)} 个。`,
    refused: () => '以下任务保持不变：',
  },
};
