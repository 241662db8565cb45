import { existsSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Duration, parseDuration } from '../base/duration.ts';
import { messageOf } from '../base/errors.ts';
import type { DaemonOptions } from './daemon-api.ts';

function durationOf(name: string, duration: Duration): number {
  try {
    return parseDuration(duration);
  } catch (error) {
    throw new RangeError(`${name}: ${messageOf(error)}`);
  }
}

function homeOf(given: string): string {
  const home = resolve(given);
  if (!existsSync(home)) return home;
  if (!statSync(home).isDirectory()) throw new Error(`The home ${home} is not a folder. Name a folder with --home.`);
  return realpathSync(home);
}

/** The options with their defaults, checked before anything is opened. */
export function settingsOf(options: DaemonOptions, env: NodeJS.ProcessEnv = process.env) {
  const { home = '.', host = '127.0.0.1', port = 7420, pace = 0, lease = '15s' } = options;
  if (!Number.isInteger(port) || port < 0 || port > 65_535) {
    throw new RangeError(`port: ${JSON.stringify(port)} is not a port. Give a number from 0 (any free one) to 65535.`);
  }
  return {
    home: homeOf(home),
    host,
    port,
    pace: durationOf('pace', pace),
    lease: durationOf('lease', lease),
    token: (options.token ?? env.STEPLEDGER_TOKEN)?.trim() || undefined,
    databaseUrl: (options.databaseUrl ?? env.STEPLEDGER_DATABASE_URL) || undefined,
  };
}
