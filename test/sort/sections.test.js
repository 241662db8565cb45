import { describe, expect, test } from 'vitest';
import { sortDocument } from '../../src/tasks/weekly-report/sources/sort-document.ts';
import { listed, sectionsOf, sortNotes } from './notes.js';

describe('a line alone is sorted by its marker or its verbs', () => {
  const cases = {
    done: [
      'Done: x',
      '- [x] y',
      '✅ invoice export',
      'Shipped the importer',
      'Ana finished the audit.',
      'The fix was merged',
      'Importer - done',
      '[Done] importer',
      'Fixed the crash that blocked the launch',
      'Ｄｏｎｅ: importer',
      'Done: Task 1',
      'Done: welcome mail',
      '已修复登录崩溃',
      '完成了对账功能',
      '修复了无法登录的问题',
      '导出接口 已合入',
      '已經修復登入問題',
    ],
    in_progress: [
      'WIP: search',
      '🚧 search',
      'Bo is working on the cache',
      'Almost done with the audit',
      'The move is 80% done',
      'Started the redesign',
      'Finalizing the contract',
      '正在迁移数据库',
      '压测还在进行中',
      '对账功能完成了 90%',
      '接入网关 -- 进度 8/10',
    ],
    next: [
      'Next week: finish the importer',
      '- [ ] renew the domain',
      'TODO: call the bank',
      'Ana will draft the memo',
      'Bo to send the deck',
      'Ana: send the deck',
      'We plan to move in May',
      '下周：完成压测',
      '计划完成退款功能',
      '下一步考虑拆分服务',
    ],
    risks: [
      'Blocked: z',
      'Waiting on legal for the contract',
      'The nightly build is failing',
      'Risk: the vendor may close',
      '风险：测试机不足',
      '联调暂时搁置',
    ],
    decisions: [
      'Decision: use SQLite',
      'Consensus: keep the old name',
      'We agreed to drop the banner',
      'RESOLVED: publish the draft',
      '结论：采用方案二',
      '我们决定合并两个仓库',
      '发布日暂定周四',
    ],
  };
  for (const [section, lines] of Object.entries(cases)) {
    test.each(lines)(`${section}: %s`, (line) => expect(sectionsOf(line)).toEqual([section]));
  }

  test.each([
    'The office has a new kettle',
    'The gift card saga is behind us',
    'Should we ship the importer?',
    'If the fix is merged, we can relax',
    "Bo won't join us",
    'We have not decided on a name',
    '如果完成了迁移就可以下线',
    '尚未决定是否迁移',
  ])('is counted, not guessed: %s', (line) => {
    expect(sortNotes(line)).toMatchObject({ items: [], unclassified: 1 });
  });
});

describe('a heading governs the lines below it', () => {
  test.each([
    '## Next week\n- finish the importer',
    '**Next week**\n\nfinish the importer',
    'Next week\n- finish the importer',
    '- Next steps\n  - finish the importer',
    'What will you do tomorrow?\nfinish the importer',
    '## Action items\n### Payments\n- importer finished by Friday',
    '## Next week\n- ✅ finish the importer',
    '## Goals\n- Complete the importer',
    '二、下周工作计划\n1.完成导入功能',
    '二、下周工作\n完成导入功能',
    '下周计划：\n任务：\n- 完成导入功能',
    '## 本周目标\n- 完成导入功能',
    '## 第十周工作计划\n- 完成导入功能',
    '请李明尽快完成导入功能',
    'Goal: importer shipped',
    'The importer should be done by Friday',
    '### What is the one thing that you will tackle next?\nImporter released',
    '下周开始联调，完成导入功能',
  ])('a plan is never shown as done: %j', (notes) => {
    expect(sectionsOf(notes)).toEqual(['next']);
  });

  test("an item's own marker outranks the heading", () => {
    expect(sectionsOf('## Action items\n- [x] book the hall\n- [ ] print the badges\n- order lunch (done)')).toEqual([
      'done',
      'next',
      'done',
    ]);
  });

  test("Word's checkboxes count as checkboxes", () => {
    expect(sectionsOf('## Next week\n☑ Pay the invoice\n☒ Book the hall\n☐ Print the badges')).toEqual([
      'done',
      'done',
      'next',
    ]);
  });

  test('people nest in sections, and sections in people', () => {
    const owned = (notes) => sortNotes(notes, 'a.txt').items.map(({ section, owner }) => `${owner} ${section}`);
    expect(owned('Ana\nDone:\n- the importer\nNext:\n- the exporter\nBo\nDone:\n- the audit')).toEqual([
      'Ana done',
      'Ana next',
      'Bo done',
    ]);
    expect(owned('Done:\nAna\n- the importer\nBo\n- the audit\nNext:\nAna\n- the exporter')).toEqual([
      'Ana done',
      'Bo done',
      'Ana next',
    ]);
  });

  test("this week's work is finished only where its verbs say so", () => {
    expect(
      sectionsOf(
        '## 本周工作\n1. 调研消息队列\n2. 修复导出乱码\n## This week\n- billing redesign\n- wrote the runbook',
      ),
    ).toEqual(['in_progress', 'done', 'in_progress', 'done']);
  });

  test("a sentence made of a heading's words heads nothing", () => {
    expect(sectionsOf('Released 1.4.0\nGoing to refactor the login\nThe kettle is new')).toEqual(['done', 'next']);
  });

  test('a gap ends a bare heading', () => {
    expect(sectionsOf('Blockers\nthe vendor is slow\n\nthe kettle is new')).toEqual(['risks']);
  });

  test('one line may hold several headings', () => {
    expect(listed(sortNotes('Done: the importer. Next: the exporter. Blockers: none'))).toEqual([
      'done: the importer.',
      'next: the exporter.',
    ]);
  });

  test("a changelog's entries are finished, whatever behaviour they describe", () => {
    const sorted = sortNotes(
      '# Changelog\n## 1.2.0 - 2026-10-28\n### Changed\n- Uploads will resume when blocked; not yet on tablets',
      'CHANGELOG.md',
    );
    expect(sorted.items).toMatchObject([{ section: 'done', when: { from: '2026-10-28' } }]);
  });
});

describe('no risk is invented', () => {
  test.each([
    '',
    'None',
    'none.',
    'N/A',
    '-',
    'No blockers this week!',
    'Nothing to report',
    'None at the moment, all good',
    'Currently no major issues',
    '无',
    '暂无',
    '目前没有遇到问题',
    '无明显风险',
  ])('a blockers heading that says %j', (answer) => {
    expect(sectionsOf(`## Blockers\n- ${answer}\n\n## Notes\n- the kettle is new`)).toEqual([]);
    expect(sectionsOf(`Blockers: ${answer}`)).toEqual([]);
  });

  test.each(['No access to staging', 'Waiting on keys', 'None, but the vendor is slow', '无法连接测试库'])(
    'but %j is one',
    (answer) => {
      expect(sectionsOf(`## Blockers\n- ${answer}`)).toEqual(['risks']);
    },
  );

  test('an empty heading does not capture the bullets beside it', () => {
    expect(sectionsOf('- Blockers:\n- the kettle is new')).toEqual([]);
  });

  test('a problem that is over is not a risk', () => {
    expect(sectionsOf('## 存在问题\n- 证书过期，已解决')).toEqual(['done']);
  });
});

describe('templates and noise yield nothing', () => {
  test.each([
    '## Done\n- [Task name]\n- {{item}}\n- Task 1',
    '## Risks\n> Describe any risks to the schedule',
    '## Done\n<!--\n- finished the importer\n-->',
    '## 下周计划\n请在此填写下周的安排',
    '- ✅ 表示“已完成”',
    '## Attendees\n- [x] Ana\n- [ ] Bo',
    'Recording: https://example.com/r/1',
    '## 导师点评\n完成了很多工作',
    '## Done\n![the new page](page.png)',
    '```js\nconst done = shipped();\n```',
  ])('%j', (notes) => {
    expect(sectionsOf(notes)).toEqual([]);
  });

  test.each([
    '- [x] @ana\n- [ ] @bo',
    '- [x] Ana\n- [x] Bo\n- [ ] Cy',
    '## Agenda\n- [x] budget review',
    '## Decisions\n- Proposed resolution: publish the draft',
    '## Acceptance criteria\n- ✅ loads in a second',
    'Proposed resolution: publish the draft',
    '## Done\n- ~~the old importer~~',
    '- [x] the banner (cancelled)',
  ])('a symbol that misleads: %j', (notes) => {
    expect(sectionsOf(notes)).toEqual([]);
  });

  test.each(['```\nFixed the importer\n```', '> Fixed the importer', '    Fixed the importer'])(
    'prose is kept wherever it is written: %j',
    (notes) => {
      expect(listed(sortNotes(notes))).toEqual(['done: Fixed the importer']);
    },
  );
});

describe('negation is judged clause by clause', () => {
  test.each([
    'Wrote the importer, not merged yet',
    "Haven't finished the importer",
    '## Done\n- importer (not yet released)',
    '导入功能尚未完成',
    '完成了接口开发，但暂未联调',
    '完成了接口开发，待测试',
    '## 已完成\n- 导入功能基本完成',
  ])('%j is unfinished', (notes) => {
    expect(sectionsOf(notes)).toEqual(['in_progress']);
  });

  test('clauses of different kinds become items of their own, each with its quote', () => {
    const { items } = sortNotes(
      'Finished the importer and will start on the export page; waiting on legal for the terms',
    );
    expect(items.map(({ section, source }) => [section, source.quote])).toEqual([
      ['done', 'Finished the importer'],
      ['next', 'will start on the export page'],
      ['risks', 'waiting on legal for the terms'],
    ]);
  });
});

describe('parents and children', () => {
  test('a ticked parent with an open child is in progress', () => {
    expect(sectionsOf('- [x] launch\n  - [x] press kit\n  - [ ] pricing page')).toEqual([
      'in_progress',
      'done',
      'next',
    ]);
  });

  test('fields below an item describe it', () => {
    const { items } = sortNotes(
      '# Tasks\n- Rotate the signing keys\n  - Status: done\n  - Owner: Ana\n  - https://example.com/r/issues/7',
    );
    expect(items).toMatchObject([{ section: 'done', owner: 'Ana', url: 'https://example.com/r/issues/7' }]);
  });

  test('a fragment carries its project, parent and owner', () => {
    const { items } = sortNotes('## Payments\n### Ana\n- Done\n  - Refund form\n    - validation');
    expect(items).toMatchObject([
      { text: 'Refund form: validation', project: 'Payments', owner: 'Ana', source: { line: 5 } },
    ]);
  });

  test('paragraphs between numbered points explain them', () => {
    const notes =
      '## 本周工作\n1. 新增导出接口\n\n旧接口太慢。\n\n相关链接：\n- https://example.com/pull/1\n\n2. 调研消息队列\n\n候选有三个。';
    expect(listed(sortNotes(notes))).toEqual(['done: 新增导出接口', 'in_progress: 调研消息队列']);
  });

  test('numbers that run on past a heading stay below that heading', () => {
    expect(sectionsOf('本周完成：\n1. 导入功能\n下周计划：\n2. 完成导出功能')).toEqual(['done', 'next']);
  });

  test('wrapped lines are one item', () => {
    const notes =
      '## Done\n- Moved every scheduled job from the old cron host to the new queue, and\n  removed the host';
    expect(listed(sortNotes(notes))).toEqual([
      'done: Moved every scheduled job from the old cron host to the new queue, and removed the host',
    ]);
  });
});

test.each([
  ['Ana: fixed the importer', 'Ana'],
  ['Ana Silva will draft the memo', 'Ana Silva'],
  ['- [ ] draft the memo @bo', 'bo'],
  ['- [ ] draft the memo (Bo)', 'Bo'],
  ["# Ana's weekly update\nFixed the importer", 'Ana'],
  ['姓名：李明\n完成了导入功能', '李明'],
  ['王芳正在迁移数据库', '王芳'],
  ['- [ ] 备份数据@王芳@李明', '王芳, 李明'],
  ['Backend: fixed the importer', undefined],
  ['Hi,\n\nWe fixed the importer.', undefined],
  ['- [ ] agree the price with @bo', undefined],
])('the owner of %j is %s', (notes, owner) => {
  expect(sortNotes(notes).items.map((item) => item.owner)).toEqual([owner]);
});

test('a message is dated and owned by its sender, without quoted replies or a signature', () => {
  const text =
    'Hi all,\n\nI fixed the **importer**.\n> Shipped the old page\n\nOn Monday 5 October, Bo wrote:\nShipped the older page';
  const blocks = [
    { kind: 'message', author: 'Ana', date: '2026-10-28T09:00:00Z', text, markdown: true },
    { kind: 'message', author: 'Cy', date: '2026-10-28', text: 'Cy has joined the channel' },
  ];
  expect(sortDocument({ blocks }, { file: 'a.eml', today: '2026-10-31' })).toMatchObject({
    items: [{ text: 'I fixed the importer.', owner: 'Ana', when: { from: '2026-10-28' } }],
    unclassified: 0,
  });
});
