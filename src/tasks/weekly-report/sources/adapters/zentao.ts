// ZenTao's exports of tasks, bugs and stories. The words are those of its own language files.
import { exactly, type Lookup, lookUp } from '../words/pattern.ts';
import type { Status } from '../words/statuses.ts';
import type { TableAdapter } from './adapter.ts';

/** Why a bug was resolved, or a task or a story closed. Every other reason means that it was not done. */
const FINISHED = exactly('已解决 已完成 fixed resolved done');

const STAGES: Lookup<Status> = [
  ['done', exactly('已验收 已发布')],
  ['in_progress', exactly('研发中 研发完毕 测试中 测试完毕')],
];

/** 1 is the most severe, and the most urgent. */
const GRADES = ['', 'highest', 'high', '', 'low'];

/** It writes a reference as its name and its number: 门店系统(#3). */
const nameOf = (cell: string | undefined): string | undefined => cell?.replace(/\(#\d+\)$/, '') || undefined;

export const zentao: TableAdapter = {
  fits: (has) =>
    has(/^(?:bug状态|bug编号|由谁完成|由谁创建|所属执行|关闭原因|解决者|bug id)$/i) &&
    has(/^(?:指派给|assigned ?to|bug标题)$/i),
  columns: {
    key: exactly('(?:bug)?编号 (?:bug_)?id'),
    title: exactly('bug标题 任务名称 (?:研发|软件|用户)?需求名称 title name'),
    status: exactly('(?:bug|任务|当前)?状态 status'),
    category: exactly('所处阶段'),
    resolution: exactly('解决方案 关闭原因 resolution closed?_?reason'),
    owner: exactly('指派给 assigned_?to'),
    author: exactly('解决者 由谁完成 完成者 resolved_?by finished_?by'),
    project: exactly('所属(?:产品|项目|执行|迭代) product project'),
    labels: exactly('bug(?:状态|标题) severity'),
    priority: exactly('严重程度 优先级 severity priority'),
    finished: exactly('解决日期 实际完成 完成时间 关闭(?:日期|时间) (?:resolved|finished|closed)_?date'),
    updated: exactly('(?:最后)?修改日期 最后修改时间 (?:last_?)?edited_?date'),
  },
  read(cell, ticket) {
    const reason = cell('resolution');
    const ended = ticket.state === 'done';
    const staged = ticket.state === 'open' ? lookUp(STAGES, cell('category')) : undefined;
    const state =
      /^(?:草稿|评审中)$/.test(ticket.status) || (ended && reason && !FINISHED.test(reason))
        ? 'dropped'
        : (staged ?? ticket.state);
    // A resolved bug goes back to whoever found it, and a closed one is assigned to "Closed".
    const owner = nameOf((ended && cell('author')) || ticket.owner);
    return {
      state,
      owner: owner?.toLowerCase() === 'closed' ? undefined : owner,
      project: nameOf(ticket.project),
      labels: cell('labels') ? ['bug'] : undefined,
      priority: GRADES[Number(cell('priority'))] ?? cell('priority'),
      // Tasks and bugs are numbered apart.
      key: /^\d+$/.test(cell('key'))
        ? `${cell('labels') ? 'BUG' : cell('category') ? 'STORY' : 'TASK'}-${cell('key')}`
        : undefined,
      due: cell('due').replace(/^0000.*/, ''),
    };
  },
};
