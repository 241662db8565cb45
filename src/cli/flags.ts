// Flags that several commands share, and how their values are read.
import { readFileSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../base/duration.ts';
import { messageOf } from '../base/errors.ts';
import { inexact } from '../base/exact-json.ts';
import type { Json } from '../checkpoint/records.ts';

/** Where the tasks are, and how to print them. */
export interface PlaceFlags {
  home?: string;
  url?: string;
  databaseUrl?: string;
  json?: boolean;
}

export const homeFlag = (): Option => new Option('--home <dir>', 'The home (default: the current folder)');
export const jsonFlag = (): Option => new Option('--json', 'Print JSON, for scripts');
export const urlFlag = (): Option =>
  new Option('--url <url>', "A daemon's address, in place of the home's own").argParser(webAddress);

// No parser here: commander repeats a value that a parser refuses, and this one holds a password.
export const databaseFlag = (): Option =>
  new Option('--database-url <url>', 'Tasks are in this PostgreSQL database').env('STEPLEDGER_DATABASE_URL');

export const paceFlag = (): Option =>
  new Option('--pace <duration>', 'Wait this long between steps, such as 500ms').argParser(duration);

export const tagFlag = (meaning: string): Option =>
  new Option('--tag <words>', `${meaning}; repeat it, or put commas between`).argParser(
    (text, earlier: string[] = []) => [...earlier, ...text.split(',')],
  );

export const withPlace = (command: Command): Command =>
  command.addOption(homeFlag()).addOption(urlFlag()).addOption(databaseFlag()).addOption(jsonFlag());

/** Lets `stepledger --home DIR status` mean `stepledger status --home DIR`. */
export function commandFirst(args: string[]): string[] {
  const shared = [homeFlag(), urlFlag(), databaseFlag(), jsonFlag()];
  let end = 0;
  for (let arg = args[0]; arg !== undefined; arg = args[end]) {
    const flag = shared.find(({ long }) => arg === long || arg.startsWith(`${long}=`));
    if (!flag) break;
    end += flag.required && arg === flag.long ? 2 : 1;
  }
  return [...args.slice(end), ...args.slice(0, end)];
}

export function duration(text: string): string {
  try {
    parseDuration(text);
    return text;
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

export const wholeNumber =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^-?\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };

export function truth(text: string): boolean {
  if (/^(true|yes)$/i.test(text)) return true;
  if (/^(false|no)$/i.test(text)) return false;
  throw new InvalidArgumentError('Give true or false.');
}

export function exactJson(text: string): Json {
  const value = JSON.parse(text);
  const refusal = inexact(text, 'value');
  if (refusal) throw new InvalidArgumentError(`${refusal.message}. ${refusal.remedy}`);
  return value;
}

/** JSON, or `@file` for a file that holds it. */
export function json(text: string): Json {
  try {
    return exactJson(text.startsWith('@') ? readFileSync(text.slice(1), 'utf8') : text);
  } catch (error) {
    if (error instanceof InvalidArgumentError) throw error;
    throw new InvalidArgumentError(
      `${messageOf(error)}. Give JSON in single quotes, like '{"folder":"notes"}', or @ and the name of a JSON file.`,
    );
  }
}

function webAddress(text: string): string {
  if (URL.canParse(text) && /^https?:$/.test(new URL(text).protocol)) return text.replace(/\/+$/, '');
  throw new InvalidArgumentError('Give an address like http://127.0.0.1:7420.');
}
