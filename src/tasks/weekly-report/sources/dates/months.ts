/** How each month's name begins in the main languages of Europe, without accents. Jira writes it in its user's. */
const BEGINNINGS = [
  'jan ene gen sty янв oca',
  'feb fev lut фев sub',
  'mar mrz mrt мар',
  'apr abr avr kwi апр nis',
  'may mai mei mag maj мая маи',
  'jun juin giu cze июн haz',
  'jul juil lug lip июл tem',
  'aug ago aou sie авг agu',
  'sep set wrz сен eyl',
  'oct okt out ott paz окт eki',
  'nov lis ноя kas',
  'dec dez dic des gru дек ara',
].map((names) => names.split(' '));

const CHINESE = '一 二 三 四 五 六 七 八 九 十 十一 十二'.split(' ');

/** From 1; 0 for a word that names no month. `10月` and `10월` are names too. */
export function monthNamed(name: string): number {
  const counted = /^(.+)[月월]$/.exec(name)?.[1];
  if (counted) return Number(counted) || CHINESE.indexOf(counted) + 1;
  const plain = name.toLowerCase().normalize('NFD').replace(/\p{M}/gu, '');
  return BEGINNINGS.findIndex((names) => names.some((beginning) => plain.startsWith(beginning))) + 1;
}
