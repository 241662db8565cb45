import { z } from 'zod';
import { dayReader } from '../../days.ts';
import type { Message } from '../document.ts';
import { tidy } from '../files/decode.ts';
import { authorIn } from '../prose/people.ts';
import { botWordsOf } from './slack-blocks.ts';

const name = z.string().optional().catch(undefined);
const profileSchema = z.object({ real_name: name, display_name: name, name }).optional().catch(undefined);
const usersSchema = z.array(z.object({ id: z.string(), real_name: name, name, profile: profileSchema }));
const postSchema = z.object({
  ts: z.coerce.number().min(0).max(1e11),
  text: z.string().catch(''),
  subtype: name,
  user: name,
  username: name,
  user_profile: profileSchema,
  bot_id: name,
  blocks: z.unknown().optional(),
  attachments: z.unknown().optional(),
});

/** The other subtypes are Slack's own notices: joins, topics, pins, deletions. */
const WRITTEN = [undefined, 'thread_broadcast', 'me_message', 'file_share', 'bot_message'];
const EMOJI: Readonly<Record<string, string>> = {
  white_check_mark: '✅',
  heavy_check_mark: '✅',
  ballot_box_with_check: '✅',
  construction: '🚧',
  warning: '⚠️',
  no_entry: '⛔',
  x: '❌',
};

const nameIn = (profile: z.infer<typeof profileSchema>): string | undefined =>
  profile?.real_name || profile?.display_name || profile?.name;

function namesIn(users: string | undefined): Map<string, string | undefined> {
  try {
    const listed = usersSchema.parse(JSON.parse(users ?? '[]'));
    return new Map(listed.map((user) => [user.id, user.real_name || nameIn(user.profile) || user.name]));
  } catch {
    return new Map(); // users.json has a step of its own, which reports what is wrong with it.
  }
}

function markdownOf(text: string, names: Map<string, string | undefined>): string {
  return tidy(text)
    .replace(/<((?:[@#!]|[a-z]+:)[^<>|]+)(?:\|([^<>]*))?>/g, (_all, target: string, label?: string) => {
      if (target.startsWith('@')) return `@${names.get(target.slice(1)) ?? label ?? target.slice(1)}`;
      if (target.startsWith('#')) return `#${label || target.slice(1)}`;
      if (target.startsWith('!')) return label ?? `@${target.slice(1)}`;
      return label ? `[${label}](${target})` : target;
    })
    .replace(/(?<!\w):([a-z][a-z\d_+-]*):(?!\w)/g, (_all, code: string) =>
      Object.hasOwn(EMOJI, code) ? (EMOJI[code] ?? '') : '',
    )
    .replace(/(^|\s)([*~])([^*~\n]+)\2(?![\w*~])/g, '$1$2$2$3$2$2')
    .replace(/&lt;(?![a-z/!])/gi, '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&');
}

/** The line of each message's first text in the JSON. */
function linesIn(json: string): number[] {
  const lines: number[] = [];
  const outside = json.trimStart().startsWith('{') ? 1 : 0;
  let [line, depth, message] = [1, 0, -1];
  for (const [token] of json.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}\n]/g)) {
    if (token === '\n') line++;
    else if (token === '}') depth--;
    else if (token === '{' && depth++ === outside) message++;
    else if (token === '"text"') lines[message] ??= line;
  }
  return lines;
}

export const isSlackPost = (entry: unknown): boolean => typeof entry === 'object' && entry !== null && 'ts' in entry;

/** One day of one channel. `users` is the text of the export's users.json. */
export function readSlack(entries: unknown[], json: string, timezone: string, users?: string): Message[] {
  const lines = linesIn(json);
  const posts = entries.flatMap((entry, at) => {
    const post = postSchema.safeParse(entry).data;
    return post && WRITTEN.includes(post.subtype) ? [{ ...post, line: lines[at] ?? 1 }] : [];
  });
  const names = namesIn(users);
  for (const { user, user_profile } of posts) if (user && nameIn(user_profile)) names.set(user, nameIn(user_profile));
  const dayAt = dayReader(timezone);
  return posts.flatMap(({ text, ts, line, user, username, subtype, bot_id, blocks, attachments }) => {
    // A person's blocks repeat their text, and their attachments are previews of links.
    const parts = bot_id || subtype === 'bot_message' || !text.trim() ? botWordsOf(blocks, attachments) : [];
    const own = Array.isArray(blocks) && parts.length > 0 ? [] : [{ text, author: undefined }];
    const sender = names.get(user ?? '') ?? authorIn(text.replaceAll('*', '')) ?? username;
    return [...own, ...parts].map(({ text, author = sender }): Message => {
      const body = { text: markdownOf(text, names), markdown: true, chat: true };
      return { kind: 'message', line, date: dayAt(ts * 1000), ...body, ...(author && { author }) };
    });
  });
}
