import { existsSync, readdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { Refusal } from '../base/errors.ts';
import { type Route, route } from './route.ts';
import { sendFile } from './send-file.ts';

/** Inline styles are allowed because a report shown in a frame inherits this policy. Inline scripts are not. */
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; " +
  "font-src 'self'; connect-src 'self'; frame-src 'self' blob:; base-uri 'none'; form-action 'none'; " +
  "frame-ancestors 'none'";

/** One route for each file of the built page, so that nothing else is ever served without the token. */
export function pageRoutes(folder: string): Route[] {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  const files = entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, '/'));

  const serve = (path: string, file: string, name?: string): Route =>
    route({
      method: 'GET',
      path,
      name,
      summary: 'The page',
      open: true,
      answers: { 200: { description: 'The page', media: 'text/html' } },
      handle({ reply }) {
        if (!files.includes(file)) throw new Refusal(404, 'The page has not been built', 'Run: npm run build');
        return sendFile(reply, join(folder, file), () => ({
          'content-security-policy': POLICY,
          'cache-control': 'no-cache',
        }));
      },
    });
  return [serve('/', 'index.html', 'getPage'), ...files.map((file) => serve(`/${file}`, file))];
}
