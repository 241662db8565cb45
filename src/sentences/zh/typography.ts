const HAN = /\p{Script=Han}/u;
const LATIN = /[!-~]/;
const MARK = /[，。；：？！、（）“”]/;

/** A value may be Chinese or not, so the space beside it is settled here: one between Chinese and Latin, else none. */
export function join(before: string, after: string): string {
  if (before.endsWith('\n')) return before + after;
  const left = before.replace(/^[。，；）]/.test(after) ? /[ 。]$/ : / $/, '');
  const right = after.replace(/^ /, '');
  const [last, first] = [left.slice(-1), right.slice(0, 1)];
  if (MARK.test(last + first) || (HAN.test(last) && HAN.test(first))) return left + right;
  return HAN.test(last + first) && LATIN.test(last + first) ? `${left} ${right}` : before + after;
}

const UNITS: Record<string, string> = { ms: '毫秒', s: '秒', m: '分钟', h: '小时', d: '天', w: '周' };

export const duration = (text: string): string =>
  text.replace(/([\d.]+)(ms|[smhdw])/g, (_all, count, unit) => `${count} ${UNITS[unit]} `).trim();
