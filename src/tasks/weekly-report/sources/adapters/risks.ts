// A register of risks: each row is one, for as long as it is open.
import { exactly, wordsOf } from '../words/pattern.ts';
import type { TableAdapter } from './adapter.ts';

const LIKELIHOOD = wordsOf('likelihood probability', '可能性 概率');
const IMPACT = wordsOf('impact severity consequences? (?:risk_)(?:level|rating|score)', '影响 严重 风险等级');
const RESPONSE = wordsOf('mitigations? contingency risk_response', '应对 缓解 对策');
const RISK = exactly('risks?(?:_(?:description|name|title|statement|event))? 风险(?:描述|名称|项|点|内容|事件)?');
const OVER = wordsOf(
  '(?<!not_|partly_|partially_|being_)(?:closed|resolved|mitigated|retired|expired|avoided|done|cancell?ed)',
  '已(?:关闭|解决|消除|解除|规避) ^关闭',
);

export const risks: TableAdapter = {
  fits: (has) => (has(LIKELIHOOD) && (has(IMPACT) || has(RESPONSE))) || (has(RISK) && has(IMPACT) && has(RESPONSE)),
  columns: { title: RISK, priority: IMPACT, owner: exactly('(?:risk_)?owner (?:风险)?(?:负责|责任)人') },
  // The day on which it was raised or last reviewed does not say that it has passed.
  read: (_cell, { status }) => ({
    state: OVER.test(status) ? 'dropped' : 'risks',
    changed: [],
    basis: status ? 'status' : 'heading',
  }),
};
