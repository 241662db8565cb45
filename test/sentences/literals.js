// The English in the daemon's source, less what cannot reach the page.
import { readdirSync, readFileSync } from 'node:fs';
import picomatch from 'picomatch';
import { parseAst } from 'vite';
import { ELSEWHERE } from './elsewhere.js';

const SOURCE = new URL('../../src/', import.meta.url);
const ENGLISH = /[A-Za-z]{2,}[,:.]? [A-Za-z"]|^ [a-z]{2,}|[A-Za-z]{3,} $/;
/** Calls whose text goes to the daemon's log, to a schema's description or to the database. */
const QUIET_CALL = /(log\??\.(info|warn|error|debug)|jobs\.run|\.describe|\.query|RegExp)$/;

function* literalsIn(node, source) {
  if (Array.isArray(node)) for (const each of node) yield* literalsIn(each, source);
  if (!node?.type) return;
  const quiet = node.type === 'CallExpression' && QUIET_CALL.test(source.slice(node.callee.start, node.callee.end));
  if (quiet) return yield* literalsIn(node.callee, source);
  // A route's own description is for OpenAPI.
  const isRoute = node.properties?.some(({ key }) => key?.name === 'answers' || key?.name === 'json');
  if (isRoute)
    return yield* literalsIn(
      node.properties.filter(({ key }) => key?.name === 'handle'),
      source,
    );
  if (node.type === 'Literal' && typeof node.value === 'string') yield [node.value];
  if (node.type === 'TemplateLiteral') yield node.quasis.map(({ value }) => value.cooked ?? '');
  yield* literalsIn(Object.values(node), source);
}

/** Each is `{ file, parts }`, where `parts` is the wording around a literal's values. */
export function englishLiterals() {
  const rules = Object.entries(ELSEWHERE).map(([glob, what]) => ({ fits: picomatch(glob), what }));
  return readdirSync(SOURCE, { recursive: true })
    .map((file) => file.replaceAll('\\', '/'))
    .filter((file) => /\.c?ts$/.test(file))
    .flatMap((file) => {
      const others = rules.filter(({ fits }) => fits(file)).map(({ what }) => what);
      if (others.includes(true)) return [];
      const source = readFileSync(new URL(file, SOURCE), 'utf8');
      return [...literalsIn(parseAst(source, { lang: 'ts' }), source)]
        .filter((parts) => parts.some((part) => ENGLISH.test(part)))
        .filter((parts) => !others.some((pattern) => pattern.test(parts.join('…'))))
        .map((parts) => ({ file, parts }));
    });
}
