// Cuts a message into parts that fit. Each part is an effect, so the same message must always give the same parts.
import type { Message } from '../steps/define/channel-port.ts';

/** The size of a text as the receiver will count it. It is never less than the text's length. */
type Size = (text: string) => number;

/** An item is a line with the indented lines under it. A heading stays with the item that follows. */
function itemsOf(text: string): string[] {
  const items: string[][] = [];
  let underHeading = false;
  for (const line of text.split('\n')) {
    const last = items.at(-1);
    if (last && (underHeading || !/^\S/.test(line))) last.push(line);
    else items.push([line]);
    if (line.trim()) underHeading = /^#{1,6} /.test(line);
  }
  return items.map((lines) => lines.join('\n'));
}

/** Where to cut a line that is too long: at a space if one is near, else between two whole characters. */
function cutPoint(line: string, room: number, size: Size): number {
  let fits = 1;
  for (let over = Math.min(line.length, room + 1); over - fits > 1; ) {
    const middle = (fits + over) >> 1;
    if (size(line.slice(0, middle)) <= room) fits = middle;
    else over = middle;
  }
  const space = line.lastIndexOf(' ', fits - 1) + 1;
  if (space > fits * 0.9) return space;
  const character = new Intl.Segmenter('en').segment(line.slice(0, fits + 2)).containing(fits);
  const halfPair = /[\ud800-\udbff]/.test(line.charAt(fits - 1));
  return character?.index || (halfPair ? fits - 1 : fits);
}

function pack(text: string, room: number, size: Size): string[] {
  const parts: string[] = [];
  const newline = size('\n');
  const fits = (piece: string): boolean => piece.length <= room && size(piece) <= room;
  let used = Number.POSITIVE_INFINITY;
  const add = (piece: string): void => {
    const needed = size(piece);
    const joins = used + newline + needed <= room;
    parts.push(joins ? `${parts.pop()}\n${piece}` : piece);
    used = joins ? used + newline + needed : needed;
  };
  for (let piece of itemsOf(text).flatMap((item) => (fits(item) ? item : item.split('\n')))) {
    while (!fits(piece)) {
      const cut = cutPoint(piece, room, size);
      add(piece.slice(0, cut));
      used = Number.POSITIVE_INFINITY;
      piece = piece.slice(cut);
    }
    add(piece);
  }
  // Chat services refuse a blank message.
  return parts.filter((part) => part.trim());
}

export const chatText = ({ title, text }: Message): string => [title, text].filter(Boolean).join('\n');

export function splitMessage(message: Message, limit: number, size: Size): Message[] {
  const { title, text } = message;
  if (size(chatText(message)) <= limit) return [title ? { title, text } : { text }];
  const heading = size(`${title} (9999/9999)\n`);
  const repeated = title && text.trim() && heading <= limit / 4;
  const parts = repeated ? pack(text, limit - heading, size) : pack(chatText(message), limit, size);
  return parts.map((part, index) =>
    repeated ? { title: `${title} (${index + 1}/${parts.length})`, text: part } : { text: part },
  );
}
