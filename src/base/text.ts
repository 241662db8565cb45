import { isUtf8 } from 'node:buffer';

/** At most `length` characters, the last of them an ellipsis if any were cut. It never ends in half an emoji. */
export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

/** Like `clip`, but cuts out the middle. An error says what failed at its start, and often why at its end. */
export function clipMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const head = clip(text, Math.ceil(length / 3));
  return head + text.slice(head.length - length).replace(/^[\udc00-\udfff]/, '');
}

/** The end of what a program printed, which is where it says what went wrong. */
export function lastLines(text: string): string {
  const lines = text
    .trim()
    .slice(-2000)
    .split(/\r\n|\r|\n/);
  return clipMiddle(lines.slice(-6).join('\n'), 600);
}

/** A text file's content, without a byte order mark and with plain line feeds. */
export function utf8Text(bytes: Buffer): string {
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('it is not UTF-8 text. Save it as UTF-8');
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
}
