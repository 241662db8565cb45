/** Letters and digits in lower case, with a space between words and around each Chinese character. */
export function spaced(text: string): string {
  const words = text
    .normalize('NFKC')
    .toLowerCase()
    .match(/\p{Script=Han}|(?:[^\P{L}\p{Script=Han}]|[\p{N}\p{M}])+/gu);
  return ` ${words?.join(' ') ?? ''} `;
}

/** Whether one `spaced` text holds another as whole words, so that PAY-12 is not in PAY-123. */
export const holds = (text: string, phrase: string): boolean => phrase.trim() !== '' && text.includes(phrase);
