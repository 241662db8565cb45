// Jira's "Export CSV". Its columns and its built-in statuses come in the user's language.
import { statusOf } from '../prose/status.ts';
import { exactly, type Lookup, lookUp } from '../words/pattern.ts';
import type { Status } from '../words/statuses.ts';
import type { TableAdapter } from './adapter.ts';

const KEY = exactly('issue_key 问题关键字 事务密钥 问题键值 vorgangsschlüssel');
const CATEGORY = exactly('status_category 状态类别 statuskategorie');

const GERMAN: Lookup<Status> = [
  ['done', exactly('fertig erledigt gelöst geschlossen behoben')],
  ['in_progress', exactly('in_arbeit wird_ausgeführt in_prüfung')],
  ['next', exactly('zu_erledigen aufgaben offen')],
  ['dropped', exactly('duplikat wird_nicht_(?:erledigt|behoben) nicht_reproduzierbar abgelehnt')],
];

const read = (word: string): Status | undefined => statusOf(word) ?? lookUp(GERMAN, word);

export const jira: TableAdapter = {
  fits: (has) => has(KEY) || has(CATEGORY),
  columns: {
    key: KEY,
    title: exactly('summary 概要 摘要 zusammenfassung'),
    category: CATEGORY,
    resolution: exactly('resolution 解决结果 解决方案 lösung'),
    owner: exactly('assignee 经办人 bearbeiter zugewiesene_person'),
    project: exactly('project_name 项目名称 projektname'),
    labels: exactly('issue_type labels 问题类型 事务类型 标签 vorgangstyp stichwörter'),
    priority: exactly('priority 优先级 priorität'),
    finished: exactly('resolved 已解决 解决日期 erledigt gelöst'),
    moved: exactly('status_category_changed 状态类别已更改'),
    updated: exactly('updated 已更新 更新日期 aktualisiert'),
    created: exactly('created 已创建 创建日期 erstellt'),
    due: exactly('due_date 到期日 截止日期 fälligkeitsdatum'),
  },
  read(cell, { state, status }) {
    const resolution = cell('resolution');
    // "Incomplete" is Jira's word for a report that said too little to act on.
    if (read(resolution) === 'dropped' || /^incomplete$/i.test(resolution)) return { state: 'dropped' };
    // A team names its own statuses, and puts each in one of Jira's three categories.
    const category = read(cell('category'));
    const named = read(status);
    const premature = named === 'done' && category !== undefined && category !== 'done';
    return {
      state: premature ? category : (named ?? category ?? state ?? (read(resolution) === 'done' ? 'done' : undefined)),
      finished: [cell('finished'), cell('moved')],
    };
  },
};
