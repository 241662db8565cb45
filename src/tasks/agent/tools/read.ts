// read_file, glob and grep.
import { stat } from 'node:fs/promises';
import { createContext, Script } from 'node:vm';
import { z } from 'zod';
import { MATERIALS } from '../places.ts';
import { defineTool, look } from '../tool.ts';
import { keepVersion } from '../versions.ts';
import type { Workspace } from '../workspace.ts';

const MOST_MATCHES = 2000;
const MATCH_MS = 1000;
const WIDEST_LINE = 400;

const linesOf = (text: string): string[] => (text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : []);

/** Where the pattern first matches in each text, or -1. One that backtracks without end would stop the whole daemon. */
function boundedSearch(pattern: RegExp): (texts: string[]) => number[] {
  const scope = createContext({ pattern, texts: [] });
  const script = new Script('((p) => texts.map((text) => text.search(p)))(pattern)');
  return (texts) => {
    scope.texts = texts;
    try {
      return script.runInContext(scope, { timeout: MATCH_MS });
    } catch {
      throw new Error('The pattern takes too long to match. Use a simpler one.');
    }
  };
}

/** The files at or below `path`; with no path, those of the workspace and of materials/. */
async function filesAt(workspace: Workspace, path: string | undefined): Promise<string[]> {
  if (path === undefined || path === '.') {
    const { materials: real } = workspace;
    return [...(await workspace.list()), ...(real ? await workspace.list({ name: MATERIALS, real }) : [])];
  }
  const place = await workspace.locate(path);
  const found = await stat(place.real).catch(() => undefined);
  if (!found) throw new Error(`${path} does not exist.`);
  return found.isDirectory() ? workspace.list(place) : [place.name];
}

async function matching(names: string[], pattern: string, anyFolder: boolean): Promise<string[]> {
  const { default: picomatch } = await import('picomatch');
  const whole = anyFolder && !pattern.includes('/') ? `**/${pattern}` : pattern;
  const found = boundedSearch(picomatch.makeRe(whole, { dot: true }))(names);
  return names.filter((_, index) => found[index] !== -1);
}

function listing(lines: string[], none: string): { text: string } {
  const more = lines.length > MOST_MATCHES ? [`[stopped at ${MOST_MATCHES}; narrow the search]`] : [];
  return { text: [...lines.slice(0, MOST_MATCHES), ...more].join('\n') || none };
}

export const readFileTool = defineTool({
  name: 'read_file',
  description: 'Read a text file as numbered lines. offset is the first line, from 1; limit is how many.',
  input: z.strictObject({
    path: z.string().min(1),
    offset: z.int().min(1).max(1e9).optional(),
    limit: z.int().min(1).max(1e9).optional(),
  }),
  readOnly: true,
  data: true,
  verbatim: ({ offset, limit }) => offset !== undefined || limit !== undefined,
  run({ path, offset = 1, limit = Number.POSITIVE_INFINITY }, call) {
    const { workspace } = call.turn;
    const read = async () => {
      const lines = linesOf(await workspace.readText(path));
      const { name, writable } = await workspace.locate(path);
      if (writable) await keepVersion(workspace, name, true);
      if (!lines.length) return { text: '[the file is empty]' };
      if (offset > lines.length) throw new Error(`${path} has only ${lines.length} lines.`);
      const shown = lines.slice(offset - 1, offset - 1 + limit).map((line, index) => `${offset + index}\t${line}`);
      const left = lines.length - (offset - 1) - shown.length;
      return { text: shown.join('\n') + (left ? `\n[${left} more lines]` : '') };
    };
    return look(call, read, true);
  },
});

export const globTool = defineTool({
  name: 'glob',
  description: 'List the files that match a pattern, such as **/*.md or materials/**.',
  input: z.strictObject({ pattern: z.string().min(1).max(1000) }),
  readOnly: true,
  data: true,
  run: ({ pattern }, call) =>
    look(call, async () => {
      const { workspace } = call.turn;
      const { default: picomatch } = await import('picomatch');
      // The fixed start of the pattern is a path like any other, and is held to the same boundary.
      const { base, glob, negated } = picomatch.scan(pattern, { unescape: true });
      if (negated || !base)
        return listing(await matching(await filesAt(workspace, '.'), pattern, false), 'No files match.');
      const place = await workspace.locate(base);
      const names = await filesAt(workspace, base).catch(() => []);
      if (!glob) return listing(names, 'No files match.');
      const start = place.name ? `${place.name}/` : '';
      const rests = await matching(
        names.map((name) => name.slice(start.length)),
        glob,
        false,
      );
      return listing(
        rests.map((rest) => start + rest),
        'No files match.',
      );
    }),
});

export const grepTool = defineTool({
  name: 'grep',
  description: 'Find lines by JavaScript regular expression, in all files or below path. glob narrows the file names.',
  input: z.strictObject({
    pattern: z.string().min(1).max(1000),
    path: z.string().min(1).optional(),
    glob: z.string().min(1).max(1000).optional(),
    ignore_case: z.boolean().optional(),
  }),
  readOnly: true,
  data: true,
  run: ({ pattern, path, glob, ignore_case }, call) =>
    look(call, async () => {
      const { workspace, context } = call.turn;
      const search = boundedSearch(new RegExp(pattern, ignore_case ? 'i' : ''));
      const names = await filesAt(workspace, path);
      const found: string[] = [];
      let unread = 0;
      for (const name of glob ? await matching(names, glob, true) : names) {
        context.signal.throwIfAborted();
        const text = await workspace.readText(name).catch(() => undefined);
        if (text === undefined) unread++;
        // Before lines are cut, or part of a key could be left.
        const lines = linesOf(context.models.redact(text ?? ''));
        for (const [index, at] of search(lines).entries()) {
          if (at < 0 || found.length > MOST_MATCHES) continue;
          const start = Math.max(0, at - WIDEST_LINE / 2);
          found.push(`${name}:${index + 1}:${lines[index]?.slice(start, start + WIDEST_LINE)}`);
        }
        if (found.length > MOST_MATCHES) break;
      }
      const { text } = listing(found, 'No lines match.');
      return { text: unread ? `${text}\n[${unread} binary, huge or unreadable files were not searched]` : text };
    }),
});
