// Where an item comes from: the passage, in its place in the file.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useLoad } from '../api/use-load.ts';
import { Download } from '../files/download.tsx';
import { decode, readFile, routeOf } from '../files/read.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Await } from '../parts/loading.tsx';
import { useSession } from '../session.ts';
import type { Words } from '../words/en.ts';
import type { Line } from './use-report.ts';

type Source = Line['source'];

/** Lines on each side of the passage. */
const AROUND = 150;
const LONGEST_LINE = 5000;
const NOT_TEXT = /\.(docx|docm|xlsx|xlsm|pdf)$/i;
const BY_PARAGRAPH = /\.(docx|docm|html?)$/i;

export function citeOf({ file, line, sheet, row, page, commit }: Source, { report }: Words): string {
  const place = [
    commit?.slice(0, 7),
    sheet,
    row && report.row(row),
    page && report.page(page),
    line && BY_PARAGRAPH.test(file) && report.paragraph(line),
  ].filter(Boolean);
  return place.length > 0 || !line ? [file, ...place].join(' · ') : `${file}:${line}`;
}

/** The line with the passage that is nearest to where it was cited, since the file may have been edited. */
function lineWith(lines: string[], passage: string, cited: number): number | undefined {
  const found = lines.flatMap((line, index) => (line.includes(passage) ? index : []));
  return found.sort((a, b) => Math.abs(a - cited) - Math.abs(b - cited))[0];
}

function InPlace({ text, source, passage }: { text: string; source: Source; passage: string }) {
  const { words } = useSession();
  const box = useRef<HTMLElement>(null);
  const lines = text.trimEnd().split('\n');
  const cited = (source.line ?? source.row ?? 1) - 1;
  const at = lineWith(lines, passage, cited);
  const middle = at ?? Math.min(cited, lines.length - 1);
  const from = Math.max(0, middle - AROUND);
  useLayoutEffect(() => {
    const row = box.current?.querySelector<HTMLElement>('[aria-current]');
    if (row) box.current?.scrollTo({ top: row.offsetTop - box.current.clientHeight / 3 });
  }, []);

  function marked(line: string) {
    const start = line.indexOf(passage);
    const end = start + passage.length;
    const [before, after] = [line.slice(0, start).slice(-LONGEST_LINE), line.slice(end, end + LONGEST_LINE)];
    return [before, <mark key="passage">{passage}</mark>, after];
  }

  return (
    <>
      {at === undefined && <p class="hint">{words.report.notFound}</p>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section ref={box} class="log few numbered" tabIndex={0} aria-label={source.file}>
        {lines.slice(from, middle + AROUND).map((line, index) => (
          <div key={index} class="line" aria-current={from + index === middle || undefined}>
            <span class="number">{from + index + 1}</span>
            <span class="said">{from + index === at ? marked(line) : line.slice(0, LONGEST_LINE)}</span>
          </div>
        ))}
      </section>
    </>
  );
}

function InFile({ path, source }: { path: string; source: Source }) {
  const { client, words } = useSession();
  const passage = source.quote.trim().split('\n', 1)[0] ?? '';
  const loaded = useLoad(path, async (signal) => {
    if (NOT_TEXT.test(path)) return null;
    return (await decode((await readFile(client, routeOf('/materials', path), signal)).blob, passage)) ?? null;
  });
  return (
    <Await loaded={loaded}>
      {(decoded) =>
        decoded ? <InPlace text={decoded.text} {...{ source, passage }} /> : <p class="hint">{words.report.notText}</p>
      }
    </Await>
  );
}

export function SourceDialog({ line, folder }: { line: Line; folder: string }) {
  const { words, setDialog } = useSession();
  const sources = [line.source, ...(line.also ?? []).slice(0, 20)];
  const [chosen, choose] = useState(0);
  const source = sources[chosen] ?? line.source;
  const path = /^(git|tracker):/.test(source.file) ? undefined : [folder, source.file].filter(Boolean).join('/');
  return (
    <Dialog wide title={words.report.sourceOf(citeOf(source, words))}>
      {sources.length > 1 && (
        <div class="buttons sources">
          {sources.map((each, index) => (
            <button
              key={index}
              type="button"
              class="small"
              aria-pressed={index === chosen}
              onClick={() => choose(index)}
            >
              {citeOf(each, words)}
            </button>
          ))}
        </div>
      )}
      <blockquote class="quote text">{source.quote}</blockquote>
      {source.commit && <code>{source.commit}</code>}
      {path && <InFile key={chosen} path={path} source={source} />}
      <div class="buttons end">
        {line.url && /^https?:\/\//i.test(line.url) && (
          <a class="button small" href={line.url} title={line.url} target="_blank" rel="noreferrer">
            {words.report.openLink}
          </a>
        )}
        {path && <Download folder="/materials" path={path} />}
        <button type="button" class="small" onClick={() => setDialog(null)}>
          {words.close}
        </button>
      </div>
    </Dialog>
  );
}
