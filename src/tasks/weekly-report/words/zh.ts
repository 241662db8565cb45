import { partsOf, VERSION, type Words } from './words.ts';

const chineseDay = (day: string): string => `${partsOf(day)[1]} 月 ${partsOf(day)[2]} 日`;

export const zh: Words = {
  tag: 'zh-CN',
  title: (period) => (period ? `周报：${zh.days(period)}` : '周报'),
  days({ from, to }) {
    const first = `${partsOf(from)[0]} 年 ${chineseDay(from)}`;
    const year = partsOf(from)[0] === partsOf(to)[0] ? '' : `${partsOf(to)[0]} 年 `;
    return from === to ? first : `${first}至 ${year}${chineseDay(to)}`;
  },
  sections: { risks: '风险', done: '已完成', in_progress: '进行中', decisions: '决定', next: '下周计划' },
  highlights: '要点',
  leads: { risks: '风险', in_progress: '进行中', decisions: '决定', next: '下周计划' },
  none: '材料中未发现相关内容',
  chores: (count) => `+${count} 项杂务`,
  automated: (count) => `${count} 项自动更新`,
  tagged: (tag) => `${VERSION.test(tag) ? '发布' : '打标签'} ${tag}`,
  why: {
    correction: () => 'report.yaml 中的更正',
    status: (said) => (said ? `状态为“${said}”` : '其状态'),
    commit: () => '这是一次提交',
    tag: () => '这是默认分支上的标签',
    marker: () => '其复选框或标记',
    heading: () => '其所在标题',
    model: () => '模型根据引文判断',
    verb: () => '其措辞',
    rules: () => '其标题、标记或措辞',
  },
  doubts: {
    status: (said) => `无法识别状态“${said}”，请加入 report.yaml 的 statuses`,
    date: (said) => `无法识别日期“${said}”`,
    'date-order': (said) => `日期有歧义，${said}；请在 report.yaml 中设置 dates`,
    verb: () => '没有写明状态，措辞与上下文不一致',
  },
  or: '或 ',
  guess: (section) => `可能属于${section}`,
  checkThese: '以下内容无法确定，未列入。在 report.yaml 中更正后长期有效：',
  unsure: (count) => `待作者核对，未列入：${count} 行`,
  ambiguous: (files) =>
    `日期有歧义：${files} — 日在前还是月在前？请在 report.yaml 中写明 "dates: day-first" 或 "dates: month-first"`,
  backlog: (count) => `未排期的积压事项：${count} 项`,
  empty: {
    noMaterials: (folder) =>
      `本期无内容：没有任何材料。请将笔记、导出文件或邮件放入 ${folder}，或在输入中指定 git 或 trackers。`,
    otherDates: (covered, week, folder) =>
      `本期无内容：没有本期的材料。现有材料涵盖 ${covered}。请改选 ${week}，或将本期材料放入 ${folder}。`,
    unsure: (count) => `本期没有可确定的内容。report.json 的 check 中有 ${count} 行待作者核对。`,
    nothingFound: (folder) => `本期无内容：未发现本期的工作，详见材料情况。请将笔记、导出文件或邮件放入 ${folder}。`,
  },
  more: (count) => `+${count} 项`,
  colon: '：',
  comma: '、',
  aside: (text) => `（${text}）`,
  due: (day) => `${chineseDay(day)}截止`,
  row: (row) => `第 ${row} 行`,
  page: (page) => `第 ${page} 页`,
  other: '其他',
  since: {
    heading: '与上周相比',
    done: '上周计划，本周完成',
    carried: '顺延',
    unmentioned: '本周未再提及',
    nothing: '其中没有未完成的事项。',
  },
  comparedWith: (days) => `对照 ${days}的周报。`,
  weeks: (count) => `已顺延 ${count} 周`,
  coverage: {
    heading: '材料情况',
    missing: '应有而未到',
    unreadable: '无法读取',
    partial: '只读取了一部分',
    undated: '未注明日期，已计入',
    outside: '不在本期',
    empty: '未发现事项',
  },
  read: (read, files, places) => `共 ${files} 个${places ? '来源' : '文件'}，已读取 ${read} 个`,
  leftOut: (outside, unclassified) =>
    `未列入：${[outside && `其他日期的事项 ${outside} 项`, unclassified && `未能归类的内容 ${unclassified} 行`].filter(Boolean).join('，')}`,
  model: ({ name, added, condensed, moved, merged, dropped, unusable }) =>
    `模型 ${name}：补充 ${added} 项，精简 ${condensed} 项，${moved || merged ? `移动 ${moved} 项，合并 ${merged} 项，` : ''}因引文不在原文中舍弃 ${dropped} 项${unusable ? `，${unusable} 次回答无法使用` : ''}`,
  rest: '其余事项',
  restElsewhere: '全部事项见 report.html 和 report.json。',
  causes: {
    unsupported: '不支持的文件类型',
    'old-office': '旧版 Office 格式，请另存为 docx 或 xlsx',
    'unknown-json': '不是 Slack 导出文件、Trello 看板或 issue 列表',
    encrypted: '文件已加密，请另存一份不带密码的副本',
    scanned: '扫描件或没有可提取的文字，请先做 OCR',
    corrupt: '文件已损坏，请重新保存或导出',
    binary: '二进制或已损坏的数据，不是文本',
    'too-large': '文件过大，上限为 50 MiB',
    'unpacks-too-large': '解压后过大，上限为 200 MiB',
    'out-of-memory': '读取所需内存超过上限，请拆分文件',
    'too-slow': '读取所需时间超过上限，请拆分文件',
    outside: '链接指向 materials/ 之外',
    'not-a-file': '链接已失效，或不是普通文件',
    forbidden: '没有读取权限',
    attachments: '附件未读取，请将其另存到材料文件夹',
    'scanned-pages': '部分页面是扫描件或空白页',
    'no-titles': '表格有状态但没有标题，请填写“任务”或“标题”列',
    'too-many-items': '事项过多，最早的部分未列入',
    skipped: '已被手动跳过',
  },
};
