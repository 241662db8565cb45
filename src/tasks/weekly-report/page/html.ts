import type { Report } from '../report.ts';
import { type Bullet, outlineOf, type Part } from './outline.ts';

// Plain colours and a table for the counts, since mail programs know neither variables nor grids.
const STYLE = `
body { max-width: 50rem; margin: 0 auto; padding: 2rem 1.25rem; color: #1c2128; background: #fff; overflow-wrap: anywhere;
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", "PingFang SC", "Microsoft YaHei", sans-serif; }
h1 { margin: 0 0 .7em; font-size: 1.6em; line-height: 1.25; }
h2 { margin: 1.3em 0 .35em; padding-bottom: .15em; border-bottom: 1px solid #d5dae0; font-size: 1.15em; }
h3, h4 { margin: .7em 0 .1em; font-size: 1em; }
h4 { color: #57606a; }
h2, h3, h4 { break-after: avoid; }
ul, p { margin: .2em 0; }
ul { padding-left: 1.25em; }
li { margin: .15em 0; break-inside: avoid; }
cite, .note, .more, .coverage ul { color: #57606a; }
cite { display: inline-block; font-size: .8em; font-style: normal; }
.coverage ul { font-size: .9em; }
.counts { width: 100%; border-collapse: collapse; table-layout: fixed; }
.counts td { padding: .5em .2em; border: 1px solid #d5dae0; text-align: center; vertical-align: top; font-size: .85em; }
.counts b { display: block; font-size: 2em; line-height: 1.15; }
.counts .done b { color: #1a7f37; }
.counts .risks b, .risks h2 { color: #b42318; }
.counts .zero b, .zero h2 { color: #57606a; }
a { color: inherit; }
@media (max-width: 30rem) { .counts td { font-size: .72em; } }
@page { margin: 14mm; }
@media print {
  body { max-width: none; padding: 0; font-size: 9.5pt; line-height: 1.35; }
  h2 { margin-top: .9em; }
  a { text-decoration: none; }
  #rest { break-before: page; }
}
`;

const escaped = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('"', '&quot;');

/** A page that loads and runs nothing, whatever `body` holds. */
export function pageOf(title: string, language: string, body: string): string {
  return `<!doctype html>
<html lang="${language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${escaped(title)}</title>
<style>${STYLE}</style>
</head>
<body>
<main>
${body}
</main>
</body>
</html>
`;
}

function itemOf({ text, cite, quote = '' }: Bullet): string {
  return `<li>${escaped(text)}${cite ? ` <cite title="${escaped(quote)}">${escaped(cite)}</cite>` : ''}</li>`;
}

function sectionOf({ id, heading, note, groups, more }: Part, level: number): string {
  const link = (text: string | undefined) => text && `<p class="more"><a href="#rest-${id}">${text}</a></p>`;
  return [
    `<section id="${level === 2 ? id : `rest-${id}`}" class="${id}${groups.length === 0 ? ' zero' : ''}">`,
    `<h${level}>${heading}</h${level}>`,
    note && `<p class="note">${note}</p>`,
    ...groups.flatMap((group) => [
      group.label && `<h${level + 1}>${escaped(group.label)}</h${level + 1}>`,
      `<ul>\n${group.bullets.map(itemOf).join('\n')}\n</ul>`,
      link(group.more),
    ]),
    link(more),
    '</section>',
  ]
    .filter(Boolean)
    .join('\n');
}

export function htmlOf(report: Report): string {
  const { words, title, note, counts, page, rest } = outlineOf(report);
  const cells = counts.map(
    ({ id, label, count }) => `<td class="${count ? id : 'zero'}"><b>${count}</b> ${label}</td>`,
  );
  const body = [
    `<h1>${escaped(title)}</h1>`,
    note
      ? `<p><strong>${escaped(note)}</strong></p>`
      : `<table class="counts" role="presentation"><tr>${cells.join('')}</tr></table>`,
    ...page.map((part) => sectionOf(part, 2)),
    ...(rest.length > 0 ? [`<h2 id="rest">${words.rest}</h2>`, ...rest.map((part) => sectionOf(part, 3))] : []),
  ];
  return pageOf(title, words.tag, body.join('\n'));
}
