import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import mammoth from 'mammoth';
import type { Block } from '../document.ts';
import { readHtml } from './html.ts';
import { checkOfficeFile } from './office.ts';
import { Unreadable } from './unreadable.ts';

/** Word's list styles often carry their numbering in the style alone, where mammoth does not look. */
const STYLES = [
  "p[style-name='Title'] => h1:fresh",
  ...['List Bullet', 'List Number'].flatMap((name) => [
    `p[style-name='${name}'] => ul > li:fresh`,
    `p[style-name='${name} 2'] => ul > li > ul > li:fresh`,
    `p[style-name='${name} 3'] => ul > li > ul > li > ul > li:fresh`,
  ]),
];

/** Mammoth knows Word's single line through a text, and not its double one. */
function withPlainStrikes(buffer: Buffer): Buffer {
  const path = 'word/document.xml';
  const xml = strFromU8(unzipSync(buffer, { filter: ({ name }) => name === path })[path] ?? new Uint8Array());
  const plain = xml.replace(/<w:dstrike(?: w:val="(?:1|true|on)")? ?\/>/g, '<w:strike/>');
  return plain === xml ? buffer : Buffer.from(zipSync({ ...unzipSync(buffer), [path]: strToU8(plain) }, { level: 0 }));
}

/** A Word file has no lines, so `line` counts its paragraphs. */
export async function readDocx(buffer: Buffer): Promise<Block[]> {
  checkOfficeFile(buffer);
  const { value } = await mammoth.convertToHtml(
    { buffer: withPlainStrikes(buffer) },
    {
      styleMap: STYLES,
      includeEmbeddedStyleMap: false,
      convertImage: mammoth.images.imgElement(async () => ({ src: '' })),
    },
  );
  const blocks = readHtml(value);
  if (blocks.length === 0 && value.includes('<img')) throw new Unreadable('scanned');
  return blocks;
}
