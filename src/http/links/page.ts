// The page of an answer link. All of a task's text goes through `html`, which escapes it.
import type { FieldError } from '../../base/errors.ts';
import type { OpenBlock } from '../../checkpoint/ledger/schema.ts';
import { isRestricted } from '../../checkpoint/ledger/votes.ts';
import type { Json } from '../../checkpoint/records.ts';
import { reword } from '../../sentences/word.ts';
import { withCodes } from '../codes.ts';
import { type Field, waysOf } from './form.ts';
import type { Words } from './words.ts';

export const PAGE_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

class Markup {
  constructor(readonly text: string) {}
}
type Part = Markup | string | number | false | undefined | Part[];

function escaped(part: Part): string {
  if (Array.isArray(part)) return part.map(escaped).join('');
  if (part instanceof Markup) return part.text;
  return part === false ? '' : String(part ?? '').replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

const html = (strings: TemplateStringsArray, ...parts: Part[]): Markup =>
  new Markup(strings.map((text, index) => text + escaped(parts[index])).join(''));

const STYLE = html`
:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }
* { box-sizing: border-box }
main { max-width: 44rem; margin: auto; padding: .5rem; overflow-wrap: anywhere }
h1 { font-size: 1.3rem }
.text { white-space: pre-wrap }
.file, fieldset, [role=alert] { border: 1px solid #888; border-radius: .5rem; padding: .75rem; margin: 1rem 0; min-width: 0 }
[role=alert] { border: 2px solid #d33 }
label { display: block; margin: 1rem 0 }
label.box { display: flex; gap: .75rem; align-items: center; margin: 0; min-height: 2.75rem }
small { display: block }
input, textarea, select, button { font: inherit; width: 100%; min-height: 2.75rem; padding: .5rem }
.box input { width: 1.5rem; min-height: 1.5rem; flex: none }
.buttons { display: flex; flex-wrap: wrap; gap: .75rem; margin: 1rem 0 }
button { flex: 1 1 8rem; width: auto; border: 0; border-radius: .5rem; background: #1d4ed8; color: #fff; font-weight: 600 }
`;

const pageOf = ({ language }: Words, title: string, body: Part): string =>
  html`<!doctype html>
<html lang="${language}"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex"><title>${title}</title><style>${STYLE}</style>
<main><h1>${title}</h1>${body}</main></html>`.text;

export const messagePage = (words: Words, title: string, text: string): string =>
  pageOf(words, title, html`<p>${text}</p>`);

function labelOf(value: Json, words: Words): string {
  if (typeof value === 'boolean') return value ? words.yes : words.no;
  return value === null ? words.nothing : typeof value === 'string' && value ? value : JSON.stringify(value);
}

/** The form as it was sent, when that was refused. */
export interface Refused {
  form: URLSearchParams;
  status: number;
  errors?: FieldError[];
}

function fallbackOf(field: Field): string[] {
  const { fallback = null } = field;
  if (fallback === null) return [];
  if (field.kind === 'choice' || field.kind === 'several')
    return [fallback].flat().map((value) => String(field.values.indexOf(value)));
  return [field.kind === 'json' ? JSON.stringify(fallback) : [fallback].flat().join('\n')];
}

const INPUT_TYPES: Record<string, string> = { date: 'date', email: 'email', uri: 'url' };

function inputOf(field: Field, place: string, name: string, words: Words, form: URLSearchParams | undefined): Markup {
  const given = form ? form.getAll(place) : fallbackOf(field);
  const hint = field.kind === 'lines' || field.kind === 'json' ? words.hints[field.kind] : undefined;
  const asides = [field.description, hint].map((text) => text && html`<small>${text}</small>`);
  const labelled = (control: Markup): Markup => html`<label>${name}${asides}${control}</label>`;
  const grouped = (inner: Part): Markup => html`<fieldset><legend>${name}</legend>${asides}${inner}</fieldset>`;
  const has = (index: number, attribute: string): Part => given.includes(String(index)) && attribute;
  switch (field.kind) {
    case 'group':
      return grouped(
        field.members.map(({ name: key, required, field: inner }, index) => {
          const label = `${inner.title ?? key}${required ? '' : ` (${words.optional})`}`;
          return inputOf(inner, `${place}.${index}`, label, words, form);
        }),
      );
    case 'choice': {
      const options = field.values.map(
        (value, index) => html`<option value="${index}" ${has(index, 'selected')}>${labelOf(value, words)}</option>`,
      );
      return labelled(
        html`<select name="${place}">${options.length > 1 && html`<option></option>`}${options}</select>`,
      );
    }
    case 'several':
      return grouped(
        field.values.map(
          (value, index) =>
            html`<label class="box"><input type="checkbox" name="${place}" value="${index}" ${has(index, 'checked')}>${labelOf(value, words)}</label>`,
        ),
      );
    case 'number':
      return labelled(html`<input type="number" step="any" name="${place}" value="${given[0]}">`);
    default: {
      const format = field.kind === 'text' && field.format;
      const type = format && (Object.hasOwn(INPUT_TYPES, format) ? INPUT_TYPES[format] : 'text');
      if (type) return labelled(html`<input type="${type}" name="${place}" value="${given[0]}">`);
      return labelled(html`<textarea name="${place}" rows="3">\n${given[0]}</textarea>`);
    }
  }
}

function formOf(question: OpenBlock, words: Words, form: URLSearchParams | undefined): Markup {
  const { choices, fields } = waysOf(question.schema);
  const button = (way: string, label: string): Markup => html`<button name="way" value="${way}">${label}</button>`;
  const token = html`<label>${words.token}<input type="password" name="token" autocomplete="current-password" required></label>`;
  // Enter presses a form's first button, and nobody should say yes by ending a line.
  return html`<form method="post"><button disabled hidden></button>
${isRestricted(question) && token}
<label>${words.note}<input name="note" maxlength="2000" value="${form?.get('note') ?? ''}"></label>
${choices.length > 0 && html`<div class="buttons">${choices.map((value, index) => button(`c${index}`, labelOf(value, words)))}</div>`}
${fields.map((field, index) => [
  inputOf(field, String(index), field.title ?? words.answer, words, form),
  html`<div class="buttons">${button(`f${index}`, words.send)}</div>`,
])}
</form>`;
}

function termsOf({ only, quorum, votes = [], awaited, until }: OpenBlock, words: Words): Part {
  const voters = votes.map(({ by }) => by);
  const lines = [
    quorum === undefined ? only && words.only(only) : words.votes(voters, quorum),
    quorum !== undefined && awaited && words.awaited(awaited),
    words.due(`${until.slice(0, 16).replace('T', ' ')} UTC`),
  ];
  return lines.map((line) => line && html`<p>${line}</p>`);
}

export function questionPage(
  words: Words,
  task: { goal: string; type?: string },
  asked: OpenBlock,
  refused?: Refused,
): string {
  const coded = withCodes({ ...task, question: asked, mistakes: refused?.errors });
  const { goal, question, mistakes } = reword(coded, words.sentences);
  const { what, file, fileAt = what.length, cut } = question;
  const errors = mistakes?.map(({ field, message }) => {
    const where = field.replace(/^value\.?/, '');
    return html`<small>${where && `${where}: `}${message}</small>`;
  });
  return pageOf(words, words.title, [
    refused && html`<div role="alert">${words.refusals[refused.status]}${errors}</div>`,
    html`<p><strong>${goal}</strong></p><p class="text">${what.slice(0, fileAt).trim()}</p>`,
    fileAt < what.length &&
      html`<div class="file"><small>${file}</small><p class="text">${what.slice(fileAt)}</p></div>`,
    cut && html`<p role="alert">${words.cut} ${file}</p>`,
    termsOf(question, words),
    formOf(question, words, refused?.form),
  ]);
}
