// Writes the smallest valid files of each kind, for the tests and the benchmark.
import { strToU8, zipSync } from 'fflate';

const xml = (text) => String(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const OFFICE = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const PACKAGE = 'http://schemas.openxmlformats.org/package/2006';
const WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
const SHEET = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';

const relations = (...targets) =>
  `<Relationships xmlns="${PACKAGE}/relationships">${targets
    .map(([type, target], index) => `<Relationship Id="rId${index + 1}" Type="${OFFICE}/${type}" Target="${target}"/>`)
    .join('')}</Relationships>`;

/** `parts` maps a path to its content type and its XML; the first is the main one. */
function office(parts, links) {
  const overrides = Object.entries(parts).map(
    ([path, [type]]) =>
      `<Override PartName="/${path}" ContentType="application/vnd.openxmlformats-officedocument.${type}+xml"/>`,
  );
  const files = {
    '[Content_Types].xml': `<Types xmlns="${PACKAGE}/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>${overrides.join('')}</Types>`,
    '_rels/.rels': relations(['officeDocument', Object.keys(parts)[0]]),
    ...Object.fromEntries(Object.entries(parts).map(([path, [, text]]) => [path, text])),
    ...links,
  };
  const head = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
  const entries = Object.entries(files).map(([path, text]) => [path, strToU8(head + text)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { mtime: '2026-10-30T12:00:00' }));
}

/** A line is `# heading`, `- item`, `  - nested`, `**bold**`, `- ~~struck~~` or text; a list of lists is a table, where `^` merges upwards. */
export function docx(lines) {
  const paragraph = (line) => {
    const [, lead = '', mark, text] = /^(#+ | *- )?(\*\*|~~)?(.*?)\2$/.exec(line);
    const style = lead.startsWith('#')
      ? `<w:pStyle w:val="Heading${lead.length - 1}"/>`
      : lead && `<w:numPr><w:ilvl w:val="${lead.length / 2 - 1}"/><w:numId w:val="1"/></w:numPr>`;
    const look = { '**': '<w:b/>', '~~': '<w:strike/>' }[mark] ?? '';
    return `<w:p><w:pPr>${style}</w:pPr><w:r><w:rPr>${look}</w:rPr><w:t>${xml(text)}</w:t></w:r></w:p>`;
  };
  const cell = (text) =>
    text === '^'
      ? '<w:tc><w:tcPr><w:vMerge/></w:tcPr><w:p/></w:tc>'
      : `<w:tc><w:tcPr><w:vMerge w:val="restart"/></w:tcPr>${text.split('\n').map(paragraph).join('')}</w:tc>`;
  const table = (rows) => `<w:tbl>${rows.map((row) => `<w:tr>${row.map(cell).join('')}</w:tr>`).join('')}</w:tbl>`;
  const body = lines.map((line) => (Array.isArray(line) ? table(line) : paragraph(line))).join('');
  const levels = [0, 1].map((n) => `<w:lvl w:ilvl="${n}"><w:numFmt w:val="bullet"/><w:lvlText w:val="•"/></w:lvl>`);
  const styles = [1, 2].map(
    (n) =>
      `<w:style w:type="paragraph" w:styleId="Heading${n}"><w:name w:val="heading ${n}"/><w:rPr><w:b/><w:sz w:val="${40 - n * 6}"/></w:rPr></w:style>`,
  );
  return office(
    {
      'word/document.xml': [
        'wordprocessingml.document.main',
        `<w:document ${WORD}><w:body>${body}</w:body></w:document>`,
      ],
      'word/styles.xml': ['wordprocessingml.styles', `<w:styles ${WORD}>${styles.join('')}</w:styles>`],
      'word/numbering.xml': [
        'wordprocessingml.numbering',
        `<w:numbering ${WORD}><w:abstractNum w:abstractNumId="0">${levels.join('')}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>`,
      ],
    },
    { 'word/_rels/document.xml.rels': relations(['styles', 'styles.xml'], ['numbering', 'numbering.xml']) },
  );
}

/** `sheets` maps a name to rows. A Date becomes a date cell. `merge` is a range, and `hide` a sheet's name. */
export function xlsx(sheets, { merge, hide } = {}) {
  const cell = (value, at) =>
    value instanceof Date
      ? `<c r="${at}" s="1"><v>${value.getTime() / 86_400_000 + 25_569}</v></c>`
      : `<c r="${at}" t="inlineStr"><is><t>${xml(value)}</t></is></c>`;
  const row = (cells, index) =>
    `<row r="${index + 1}">${cells.map((value, n) => cell(value, String.fromCharCode(65 + n) + (index + 1))).join('')}</row>`;
  const names = Object.keys(sheets);
  const listed = names.map(
    (name, n) =>
      `<sheet name="${name}" state="${name === hide ? 'hidden' : 'visible'}" sheetId="${n + 1}" r:id="rId${n + 1}"/>`,
  );
  const paths = names.map((_name, n) => `worksheets/sheet${n + 1}.xml`);
  const merges = merge ? `<mergeCells><mergeCell ref="${merge}"/></mergeCells>` : '';
  const sheet = (name) =>
    `<worksheet ${SHEET}><sheetData>${sheets[name].map(row).join('')}</sheetData>${merges}</worksheet>`;
  return office(
    {
      'xl/workbook.xml': [
        'spreadsheetml.sheet.main',
        `<workbook ${SHEET} xmlns:r="${OFFICE}"><sheets>${listed.join('')}</sheets></workbook>`,
      ],
      'xl/styles.xml': [
        'spreadsheetml.styles',
        `<styleSheet ${SHEET}><fonts><font/></fonts><fills><fill><patternFill patternType="none"/></fill></fills><borders><border/></borders><cellXfs><xf numFmtId="0"/><xf numFmtId="14" applyNumberFormat="1"/></cellXfs></styleSheet>`,
      ],
      ...Object.fromEntries(names.map((name, n) => [`xl/${paths[n]}`, ['spreadsheetml.worksheet', sheet(name)]])),
    },
    { 'xl/_rels/workbook.xml.rels': relations(...paths.map((path) => ['worksheet', path]), ['styles', 'styles.xml']) },
  );
}

/** Each page is a list of lines: `# heading`, text, or a list of cells. A page with no lines is as a scan is: all picture. */
export function pdf(pages, { password = false } = {}) {
  const draw = (line, index) =>
    [line]
      .flat()
      .map((text, column) => {
        const shown = text.replace(/^# /, '').replace(/[()\\]/g, '\\$&');
        return `BT /F1 ${text.startsWith('# ') ? 16 : 11} Tf ${72 + column * 170} ${740 - index * 18} Td (${shown}) Tj ET`;
      })
      .join('\n');
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_page, n) => `${5 + n * 2} 0 R`).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    `<< /Filter /Standard /V 1 /R 2 /P -4 /O <${'ab'.repeat(32)}> /U <${'cd'.repeat(32)}> >>`,
    ...pages.flatMap((lines, n) => {
      const content = lines.map(draw).join('\n') || '72 72 400 600 re f';
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >> /Contents ${6 + n * 2} 0 R >>`,
        `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const lock = password ? '/Encrypt 4 0 R /ID [<01> <01>]' : '';
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${lock} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + trailer, 'latin1');
}

export const eml = (body, headers = {}) =>
  `${Object.entries({
    From: 'Sofia <sofia@example.com>',
    Subject: 'Update',
    Date: 'Thu, 29 Oct 2026 15:20:00 +0000',
    'Content-Type': 'text/plain; charset=utf-8',
    ...headers,
  })
    .map(([name, value]) => `${name}: ${value}\r\n`)
    .join('')}\r\n${body.replaceAll('\n', '\r\n')}`;

/** Messages of 29 October 2026. */
export const slack = (...posts) =>
  JSON.stringify(
    posts.map((post, index) => ({ type: 'message', ts: `${1_793_268_000 + index}.000100`, ...post })),
    null,
    2,
  );
