// The words of an answer link's page.
import { LANGUAGES, type Language } from '../../sentences/word.ts';

const en = {
  language: 'en',
  sentences: LANGUAGES.en as Language,
  title: 'A question for you',
  due: (time: string) => `Due by ${time}`,
  cut: 'This is not all of it. Read the rest in stepledger before you answer.',
  only: (names: string[]) => `Only ${names.join(', ')} may answer.`,
  votes: (names: string[], quorum: number) =>
    `${names.length} of ${quorum} have said yes${names.length > 0 ? `: ${names.join(', ')}` : ''}.`,
  awaited: (names: string[]) => `Still awaited: ${names.join(', ')}.`,
  token: 'Your token',
  note: 'A note for the history (optional)',
  optional: 'optional',
  answer: 'Your answer',
  hints: { lines: 'One to a line', json: 'As JSON' },
  yes: 'Yes',
  no: 'No',
  nothing: 'None',
  send: 'Send',
  thanks: 'Your answer is recorded',
  close: 'You can close this page.',
  counted: 'The question stays open until enough others have answered.',
  gone: 'This link does not work',
  why: 'The question has been answered or has changed, or the link is incomplete. Nothing was changed. If an answer is still needed, look for a newer notice, or open the task in stepledger.',
  refusals: {
    400: 'That answer does not fit.',
    401: 'This question takes your own token.',
    403: 'That token may not answer this question.',
    409: 'You have already said yes.',
  } as Record<number, string>,
};

const zh: typeof en = {
  language: 'zh',
  sentences: LANGUAGES.zh,
  title: '有一个问题等你回答',
  due: (time) => `请在 ${time} 前回答`,
  cut: '这里没有显示全部内容。请先在 stepledger 中读完，再回答。',
  only: (names) => `只有 ${names.join('、')} 可以回答。`,
  votes: (names, quorum) =>
    `需要 ${quorum} 人同意，已有 ${names.length} 人${names.length > 0 ? `：${names.join('、')}` : ''}。`,
  awaited: (names) => `尚未回答：${names.join('、')}。`,
  token: '你的令牌',
  note: '备注（可不填，记入历史）',
  optional: '可不填',
  answer: '你的回答',
  hints: { lines: '每行一项', json: '填写 JSON' },
  yes: '是',
  no: '否',
  nothing: '无',
  send: '提交',
  thanks: '你的回答已记录',
  close: '现在可以关闭此页。',
  counted: '等同意的人数够了，任务才会继续。',
  gone: '此链接无效',
  why: '问题已有人回答或已有改动，也可能是链接不完整。没有做任何更改。如果仍需回答，请查看更新的通知，或在 stepledger 中打开该任务。',
  refusals: {
    400: '这个回答不符合要求。',
    401: '回答这个问题需要你自己的令牌。',
    403: '这个令牌无权回答这个问题。',
    409: '你已经同意过了。',
  },
};

export type Words = typeof en;
export const WORDS = { en, zh };
