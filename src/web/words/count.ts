/** Such as "1 step" or "1,200 steps". */
export const count = (number: number, one: string, many = `${one}s`): string =>
  `${number.toLocaleString('en')} ${number === 1 ? one : many}`;

/** A number in Chinese text. */
export const figure = (number: number): string => number.toLocaleString('zh');
