// A model's edits to the whole report. Each claim needs a quote from the material, and yields to a tracker and to a correction.
import { z } from 'zod';
import { SECTIONS } from '../entries/entry.ts';
import type { Weighed } from '../ranking/weigh.ts';
import type { ModelTally } from '../report.ts';
import type { Unplaced } from '../team/correct.ts';
import type { Change } from '../team/corrections.ts';
import { addsNoFact, squeezed } from './ask.ts';

/** One malformed claim does not spoil the others. */
const claims = <Schema extends z.ZodType>(schema: Schema) => z.array(schema.nullable().catch(null)).catch([]);
const quoted = { id: z.string(), quote: z.string() };

export const editsSchema = z.object({
  moves: claims(z.object({ ...quoted, section: z.enum(SECTIONS) })),
  merges: claims(z.object({ ...quoted, into: z.string() })),
  highlights: claims(z.object({ ...quoted, text: z.string().max(300) })),
  rank: z
    .array(z.string())
    .transform((ids) => ids.slice(0, 25))
    .catch([]),
});

export type Edits = z.output<typeof editsSchema> & { unusable?: boolean };
type Lines = { topics: Weighed[]; unplaced: Unplaced[] };
type Line = Unplaced & Partial<Weighed>;

const quotesOf = ({ source, also = [] }: Line): string[] => [source, ...also].map(({ quote }) => squeezed(quote));

export function applyEdits(
  lines: Lines,
  edits: Edits | undefined,
  changeOf: (line: Unplaced) => Change | undefined,
): Lines & { highlights: Weighed[]; tally: ModelTally } {
  const tally = { added: 0, condensed: 0, dropped: 0, unusable: Number(edits?.unusable ?? 0), moved: 0, merged: 0 };
  if (!edits) return { ...lines, highlights: [], tally };
  const byId = new Map<string, Line>([...lines.topics, ...lines.unplaced].map((line) => [line.id, line]));
  const cited = (claim: { id: string; quote: string } | null): Line | undefined => {
    const line = byId.get(claim?.id ?? '');
    const quote = squeezed(claim?.quote ?? '');
    if (line && quote.length >= 4 && quotesOf(line).some((said) => said.includes(quote))) return line;
    tally.dropped++;
    return undefined;
  };
  // What a status means, and which day was meant, only the team knows.
  const isFixed = (line: Line): boolean =>
    Boolean(changeOf(line)) ||
    (line.doubt ? line.doubt !== 'verb' : ['status', 'commit', 'tag'].includes(line.basis ?? ''));

  for (const move of edits.moves) {
    const line = cited(move);
    if (!move || !line || isFixed(line) || line.section === move.section) continue;
    byId.set(line.id, { voices: 1, ...line, section: move.section, basis: 'model' });
    tally.moved++;
  }
  for (const merge of edits.merges) {
    const [line, into] = [cited(merge), byId.get(merge?.into ?? '')];
    // A commit may fold into what it was for, which must then be done too.
    const free = line && (line.basis === 'commit' ? into?.section === 'done' && !changeOf(line) : !isFixed(line));
    if (!line || !free || !into?.section || into === line) continue;
    byId.set(into.id, { ...into, also: [...(into.also ?? []), line.source, ...(line.also ?? [])] });
    byId.delete(line.id);
    tally.merged++;
  }
  const all = [...byId.values()];
  const topics = all.filter((line): line is Weighed => line.section !== undefined);
  const written = edits.highlights.flatMap((highlight) => {
    const line = cited(highlight);
    if (!highlight || !line?.section || line.bot) return [];
    const text = squeezed(highlight.text);
    const own =
      changeOf(line)?.text || !addsNoFact(text, [line.text, line.owner, line.key, ...quotesOf(line)].join(' '));
    return [{ ...(line as Weighed), text: own ? line.text : text }];
  });
  const chosen = written.length > 0 ? [...topics.filter(({ pin }) => pin), ...written] : [];
  const highlights = chosen.filter(({ id }, at) => chosen.findIndex((other) => other.id === id) === at).slice(0, 3);
  return { topics, unplaced: all.filter(({ section }) => !section), highlights, tally };
}
