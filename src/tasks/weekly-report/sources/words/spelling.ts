/** Pairs of a traditional character and its simplified form, for those that the word lists use. */
const PAIRS =
  '週周計计劃划畫划進进問问題题風风險险決决議议結结論论會会記记錄录紀纪辦办項项動动後后續续開开發发測测試试復复併并線线佈布報报務务態态狀状負负責责標标' +
  '與与參参員员來来無无暫暂沒没礙碍難难擱搁遲迟處处審审驗验實实現现優优級级遷迁編编寫写構构刪删調调補补輸输創创過过學学習习閱阅讀读證证設设組组織织' +
  '準准備备預预將将繼继經经還还關关閉闭棄弃總总內内時时間间協协導导點点評评達达識识確确認认這这個个階阶對对應应請请謝谢見见況况規规討讨說说聯联啟启';

const SIMPLIFIED: ReadonlyMap<string, string> = new Map(
  Array.from({ length: PAIRS.length / 2 }, (_, at) => [PAIRS.charAt(2 * at), PAIRS.charAt(2 * at + 1)]),
);

const TRADITIONAL = new RegExp(`[${[...SIMPLIFIED.keys()].join('')}]`, 'g');

/** A text as the word lists spell it, and of the same length. Items keep the writer's own characters. */
export function respell(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return text
    .replaceAll('’', "'")
    .replace(/[０-９Ａ-Ｚａ-ｚ\u00a0\u3000]/g, (letter) => letter.normalize('NFKC'))
    .replace(TRADITIONAL, (letter) => SIMPLIFIED.get(letter) ?? letter);
}
