/** At most `length` characters, the last of them an ellipsis if any were cut. It never ends in half an emoji. */
export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}
