import PostalMime from 'postal-mime';
import { dayReader } from '../../days.ts';
import type { Reading } from '../document.ts';
import { decode, tidy } from './decode.ts';
import { mailBodyOf } from './html.ts';
import { Unreadable } from './unreadable.ts';

const SEALED = /^(?:multipart\/encrypted|application\/(?:x-)?pkcs7-mime)/i;

/** A mail that went through an editor may have a mark, be UTF-16 or end its lines in CR, and so hide its headers. */
function sourceOf(bytes: Buffer): Buffer | string {
  const marked = /^(?:efbbbf|fffe|feff)/.test(bytes.subarray(0, 3).toString('hex'));
  if (!marked && !bytes.subarray(0, 4).includes(0) && bytes.includes('\n')) return bytes;
  return decode(bytes).replace(/(charset="?)[\w-]+(?![\s\S]{0,200}(?:base64|quoted-printable))/gi, '$1utf-8');
}

export async function readEml(bytes: Buffer, timezone: string): Promise<Reading> {
  const source = sourceOf(bytes);
  let mail = await PostalMime.parse(source);
  // The body is not in the encoding that it declares, or it declares none.
  if (mail.text?.includes('\ufffd') && typeof source !== 'string') mail = await PostalMime.parse(decode(bytes));
  if (!mail.from && !mail.subject && !mail.date) throw new Unreadable('corrupt', 'no mail headers');
  if (SEALED.test(mail.headers.find(({ key }) => key === 'content-type')?.value ?? '')) {
    throw new Unreadable('encrypted');
  }
  // The plain version of a mail flattens its tables.
  const useHtml = mail.html && (!mail.text?.trim() || /<table[\s>]/i.test(mail.html));
  const sent = Date.parse(mail.date ?? '');
  const author = mail.from?.name || mail.from?.address?.split('@')[0];
  const attached = mail.attachments.flatMap(({ filename, mimeType }) =>
    filename && !/^image\/|signature|calendar|vcard/.test(mimeType) ? [filename] : [],
  );
  return {
    blocks: [
      {
        kind: 'message',
        line: 1,
        text: tidy(useHtml ? mailBodyOf(mail.html ?? '') : (mail.text ?? '')),
        ...(useHtml && { markdown: true }),
        ...(author && { author }),
        ...(mail.subject && { subject: mail.subject }),
        ...(!Number.isNaN(sent) && { date: dayReader(timezone)(sent) }),
      },
    ],
    ...(attached.length > 0 && { partly: { reason: 'attachments', detail: attached.join(', ').slice(0, 160) } }),
  };
}
