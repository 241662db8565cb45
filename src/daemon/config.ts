// stepledger.config.json. It holds secrets, so no error from here quotes a value that could be one.

import { readFileSync, readlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { ParseError } from 'jsonc-parser';
import { z } from 'zod';
import { codeOf, messageOf } from '../base/errors.ts';
import { inexact } from '../base/exact-json.ts';
import { channelsConfigSchema } from '../channels/config.ts';
import { notifyConfigSchema } from '../channels/notices/config.ts';
import { hooksConfigSchema } from '../http/hooks/config.ts';
import { mcpConfigSchema } from '../mcp/config.ts';
import { modelsConfigSchema } from '../model/config.ts';
import { retentionConfigSchema, schedulesConfigSchema } from '../schedules/config.ts';
import { isTimezone } from '../schedules/cron.ts';
import { reposConfigSchema, trackersConfigSchema } from '../trackers/config.ts';
import { limitsConfigSchema } from './limits/config.ts';
import { publicUrlSchema, usersConfigSchema } from './users-config.ts';

export const CONFIG_FILE = 'stepledger.config.json';

const count = 'Expected a whole number of 1 or more';
// Digits count too, since all that comes from the environment is text.
const countSchema = z
  .union([z.number(), z.string().regex(/^\d+$/, count).transform(Number)], count)
  .pipe(z.int(count).min(1, count));
const configSchema = z.strictObject({
  models: modelsConfigSchema.optional(),
  channels: channelsConfigSchema.optional(),
  trackers: trackersConfigSchema.optional(),
  repos: reposConfigSchema.optional(),
  mcp: mcpConfigSchema.optional(),
  schedules: schedulesConfigSchema.optional(),
  notify: notifyConfigSchema.optional(),
  hooks: hooksConfigSchema.optional(),
  users: usersConfigSchema.optional(),
  publicUrl: publicUrlSchema.optional(),
  secrets: z.array(z.string().regex(/^[A-Za-z_][\w.-]*$/, "Expected a variable's name, not its value")).optional(),
  concurrency: countSchema.optional(),
  runners: countSchema.optional(),
  limits: limitsConfigSchema(countSchema).optional(),
  retention: retentionConfigSchema.optional(),
  timezone: z.string().refine(isTimezone, 'Expected an IANA time zone, such as Europe/Berlin or UTC').optional(),
});

export type ConfigInput = z.input<typeof configSchema>;
export type Config = z.output<typeof configSchema> & { timezone: string };

type Environment = Record<string, string | undefined>;

/** Asking Intl brings in 8 MB of tables, which a daemon may never need, so the link that it would read comes first. */
function machineTimezone(): string {
  try {
    const name = process.env.TZ === undefined && /zoneinfo\/([A-Z][\w/+-]+)$/.exec(readlinkSync('/etc/localtime'))?.[1];
    if (name) return name === 'Etc/UTC' ? 'UTC' : name;
  } catch {
    // It is a plain file, or this is Windows.
  }
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return timeZone && isTimezone(timeZone) ? timeZone : 'UTC';
}

function readConfigFile(file: string): unknown {
  let text: string;
  try {
    text = readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return {};
    throw new Error(`Cannot read ${file}: ${messageOf(error)}. Make it a file that this user can read.`);
  }
  let config: unknown;
  try {
    config = text.trim() ? JSON.parse(text) : {};
  } catch {
    const lines = text.slice(0, mistakeAt(text)).split('\n');
    throw new Error(
      `${file} is not valid JSON, at line ${lines.length}, column ${(lines.at(-1) ?? '').length + 1}. ` +
        'Correct it: JSON needs double quotes, and allows no comments and no comma after the last item.',
    );
  }
  const refusal = inexact(text);
  if (refusal) throw new Error(`${file}: ${refusal.message}. ${refusal.remedy}`);
  return config;
}

/** Where the first mistake is. V8 often gives no position, and quotes the text instead. */
function mistakeAt(text: string): number {
  const { parse }: typeof import('jsonc-parser') = createRequire(import.meta.url)('jsonc-parser');
  const mistakes: ParseError[] = [];
  parse(text, mistakes, { disallowComments: true });
  return mistakes[0]?.offset ?? 0;
}

/** Replaces `${NAME}` and `${NAME:-default}` in every string. `$${` is a literal `${`. */
function readEnvironment(config: unknown, env: Environment) {
  const faults: string[] = [];
  const used = new Map<string, string>();
  const fill = (value: unknown, path: string[]): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => fill(item, [...path, String(index)]));
    if (typeof value === 'object' && value !== null) {
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, fill(inner, [...path, key])]));
    }
    if (typeof value !== 'string') return value;
    return value.replace(/\$\$\{|\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g, (whole, name?: string, fallback?: string) => {
      if (name === undefined) return '${';
      const found = Object.hasOwn(env, name) ? env[name] : undefined;
      if (found) used.set(found, whole);
      else if (found === undefined && fallback === undefined) {
        faults.push(`${path.join('.')}: the environment variable ${name} is not set. Set it, or write the value here`);
      }
      return found || (fallback ?? '');
    });
  };
  return { filled: fill(config, []), faults, used };
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const where = issue.path.join('.');
  if (issue.code === 'unrecognized_keys' && !where) {
    return `${issue.keys.join(', ')}: unknown key. The keys are ${Object.keys(configSchema.shape).join(', ')}`;
  }
  return `${where || 'the whole'}: ${issue.code === 'invalid_key' ? (issue.issues[0] ?? issue).message : issue.message}`;
}

/** Reads the home's config, or checks `given` in its place. Throws an Error that names every faulty key. */
export function loadConfig(home: string, given?: unknown, env: Environment = process.env): Config {
  const file = join(home, CONFIG_FILE);
  const { filled, faults, used } = readEnvironment(given ?? readConfigFile(file), env);
  if (faults.length === 0) {
    const { data, error } = configSchema.safeParse(filled);
    if (data) return { ...data, timezone: data.timezone ?? machineTimezone() };
    // A schema may quote what it refuses. What came from the environment goes back to its name; a value of a few
    // characters is no secret, and replacing it would garble the sentence.
    const secrets = [...used].filter(([value]) => value.length > 5);
    const hide = (text: string): string =>
      secrets.reduce((rest, [value, name]) => rest.split(value).join(name).split(value.slice(0, 60)).join(name), text);
    faults.push(...error.issues.slice(0, 20).map((issue) => hide(describeIssue(issue))));
  }
  const source = given === undefined ? file : 'The `config` option';
  throw new Error(`${source} is not valid. Correct this, and try again:\n${faults.map((f) => `  ${f}`).join('\n')}`);
}
