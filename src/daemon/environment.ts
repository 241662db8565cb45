// The home's .env, and which values are secret.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { codeOf, messageOf } from '../base/errors.ts';
import { SHORTEST_SECRET, secretsIn } from '../base/headers.ts';
import { utf8Text } from '../base/text.ts';
import { percentDecoded } from '../channels/failures.ts';
import type { Config } from './config.ts';

export const ENV_FILE = '.env';

function readEnvFile(file: string): Record<string, string | undefined> {
  try {
    // Node's parser takes a line that sets nothing for the start of the next name, so only the name itself is kept.
    const pairs = Object.entries(parseEnv(`${utf8Text(readFileSync(file))}\n`));
    return Object.fromEntries(pairs.map(([name, value]) => [name.trim().split(/\s/).at(-1), value]));
  } catch (error) {
    // A Python environment is often a folder of this name.
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'EISDIR') return {};
    throw new Error(`Cannot read ${file}: ${messageOf(error)}`);
  }
}

/** Puts the file's variables in this process's environment, under those that it was started with. */
export class EnvFile {
  /** What the last `load` has set. */
  variables: Record<string, string> = {};

  constructor(private readonly home: string) {}

  load(): void {
    const found = Object.entries(readEnvFile(join(this.home, ENV_FILE)));
    this.unload();
    for (const [name, value = ''] of found) {
      if (!/^STEPLEDGER_/i.test(name) && process.env[name] === undefined) this.variables[name] = value;
    }
    Object.assign(process.env, this.variables);
  }

  unload(): void {
    for (const name of Object.keys(this.variables)) delete process.env[name];
    this.variables = {};
  }
}

const KEYS = /^(apiKey|token|secret|password)$/;

function keysIn(value: unknown): string[] {
  return Object.entries(typeof value === 'object' && value !== null ? value : {}).flatMap(([key, inner]) => {
    if (key === 'headers') return secretsIn(inner as Record<string, string>);
    return typeof inner === 'string' && KEYS.test(key) ? inner : keysIn(inner);
  });
}

const passwordIn = (url = ''): string => percentDecoded(/^[^/]*\/\/[^/:]*:([^/]*)@/.exec(url)?.[1] ?? '');

/** What lets its holder into this daemon. */
export const tokensOf = ({ users = {}, hooks = {} }: Config): string[] => [
  ...Object.values(users).flatMap(({ token }) => token ?? []),
  ...Object.values(hooks).flatMap(({ secret }) => [secret, secret.replace(/^whsec_/, '')]),
];

/** All that is masked: the config's `secrets` and keys, and the daemon's own. Each also as JSON and a URL spell it. */
export function secretsOf(config: Config, own: { token?: string; databaseUrl?: string }): string[] {
  const { secrets = [], models, channels = {}, trackers, mcp } = config;
  const named = secrets.map((name) => process.env[name]?.trim() ?? '');
  const urls = Object.values(channels).map(({ kind, url }) => (kind === 'email' ? passwordIn(url) : url));
  const others = [
    ...tokensOf(config),
    ...keysIn({ models, channels, trackers, mcp, own }),
    ...urls,
    ...[own.databaseUrl, ...named].map(passwordIn),
    ...named.flatMap((value) => value.split(/\r?\n/)),
  ].filter((value) => value.length >= SHORTEST_SECRET);
  const spellings = (value: string): string[] => [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)];
  return [...new Set([...named, ...others].flatMap(spellings))];
}
