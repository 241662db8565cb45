// A task for each way of not moving. All that their author wrote is in Chinese, so any English on the page is ours.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Fatal, task, z } from 'stepledger';

const forever = () => new Promise(() => {});
const read = async ({ id, readFile }) => String(await readFile(`materials/${id}.txt`));
const fail = (Kind) => () => Promise.reject(new Kind('仓库不可用'));

export default [
  task('t1').step('询问', ({ ask }) => ask('份数', { what: '印几份？', answer: z.int().min(1) })),
  task('t2').step('等待', ({ waitFor }) => waitFor(['已付款', '已拒绝'])),
  task('t3').step('寄出', ({ effect }) => effect('邮件', fail(Error))),
  task('t4')
    .step('读取', read)
    .step('寄出', ({ effect, results }) => effect('邮件', () => 1, { payload: results.读取 })),
  task('t5').step('写入', ({ id, writeFile }) => writeFile(`out/${id}/稿.txt`, '初稿')),
  task('t6').step('崩溃', () => process.kill(process.pid, 'SIGKILL')),
  task('t7')
    .step('报价', ({ evidence }) => evidence.fact('价格', Math.random(), { validFor: '1ms' }))
    .step('冷却', ({ sleep }) => sleep('片刻', '50ms')),
  task('t8').step('休眠', ({ sleep }) => sleep('过夜', '8h')),
  task('t9').step('上传', { retries: 3, backoff: '1h' }, fail(Error)),
  task('t10').step('委派', ({ child }) => child('下级', 't1', {}, { goal: '下级任务' })),
  task('t11').step('通告', ({ effect }) => effect('通告', forever, { once: '年度通告' })),
  task('t12').step('调用', { limit: 'l1' }, forever),
  task('t13', { stallAfter: '100ms' }).step('卡住', forever),
  task('t14').step('超时', { timeout: '50ms', retries: 0 }, forever),
  task('t15')
    .step('预订', { undo: () => '已退订' }, ({ effect }) => effect('订单', () => 1))
    .each('分发', { over: () => ['甲', '乙'], tolerate: 2 }, fail(Fatal))
    .step('等待', ({ waitFor }) => waitFor('确认'))
    .finally('清理', () => 1),
  task('t16', { isolate: true }).step('计算', ({ home, id }) => {
    writeFileSync(join(home, `${id}.busy`), '');
    while (existsSync(home)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
  }),
];
