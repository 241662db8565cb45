// report.docx, made from the Markdown so that it follows a team's template too.
import { Document, HeadingLevel, Packer, Paragraph, Table, TableCell, TableRow, TextRun, WidthType } from 'docx';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import MarkdownIt from 'markdown-it';

type Token = ReturnType<MarkdownIt['parse']>[number];

const HEADINGS = [HeadingLevel.TITLE, HeadingLevel.HEADING_1, HeadingLevel.HEADING_2, HeadingLevel.HEADING_3];

function runsOf({ children }: Token, bold: boolean): TextRun[] {
  const open = { strong: Number(bold), em: 0, s: 0 };
  return (children ?? []).flatMap(({ type, tag, nesting, content }) => {
    if (tag === 'strong' || tag === 'em' || tag === 's') open[tag] += nesting;
    if (type.endsWith('break')) return new TextRun({ break: 1 });
    const style = {
      ...(open.strong > 0 && { bold: true }),
      ...(open.em > 0 && { italics: true }),
      ...(open.s > 0 && { strike: true }),
    };
    // XML has no place for these, and Word refuses a file that holds one.
    return content ? new TextRun({ text: content.replace(/[\ufffe\uffff]/g, ''), ...style }) : [];
  });
}

function bodyOf(markdown: string): (Paragraph | Table)[] {
  const body: (Paragraph | Table)[] = [];
  const tokens = new MarkdownIt().disable('image').parse(markdown, {});
  let depth = 0;
  let rows: TableCell[][] = [];
  for (const [at, token] of tokens.entries()) {
    const tag = tokens[at - 1]?.tag ?? '';
    if (token.tag === 'ul' || token.tag === 'ol') depth += token.nesting;
    else if (token.type === 'table_open') rows = [];
    else if (token.type === 'tr_open') rows.push([]);
    else if (token.type === 'table_close')
      body.push(
        new Table({
          width: { size: 100, type: WidthType.PERCENTAGE },
          rows: rows.map((children) => new TableRow({ children })),
        }),
      );
    else if (token.tag === 'code') body.push(...token.content.split('\n').map((line) => new Paragraph(line)));
    else if (token.type === 'inline') {
      const children = runsOf(token, tag === 'th');
      if (tag === 'th' || tag === 'td') rows.at(-1)?.push(new TableCell({ children: [new Paragraph({ children })] }));
      else if (/^h\d$/.test(tag))
        body.push(
          new Paragraph({
            children,
            heading: HEADINGS[Math.min(Number(tag[1]), 4) - 1],
            keepNext: true,
            spacing: { before: 200, after: 60 },
          }),
        );
      else body.push(new Paragraph({ children, ...(depth > 0 && { bullet: { level: Math.min(depth, 8) - 1 } }) }));
    }
  }
  return body;
}

export async function docxOf(markdown: string, title: string): Promise<Uint8Array> {
  const styles = {
    default: { document: { run: { font: 'Calibri', size: 21 } }, title: { run: { size: 36, bold: true } } },
  };
  const document = new Document({
    title,
    creator: 'stepledger',
    lastModifiedBy: 'stepledger',
    styles,
    sections: [{ children: bodyOf(markdown) }],
  });
  // The library stamps the time of writing, in the properties and on each part. Without it, every run gives the same bytes.
  const parts = unzipSync(await Packer.toBuffer(document));
  const core = strFromU8(parts['docProps/core.xml'] ?? new Uint8Array()).replace(
    /<dcterms:(created|modified)\b.*?<\/dcterms:\1>/g,
    '',
  );
  return zipSync({ ...parts, 'docProps/core.xml': strToU8(core) }, { mtime: '2000-01-01T00:00:00' });
}
