import { readGithub } from '../adapters/github.ts';
import { isSlackPost, readSlack } from '../adapters/slack.ts';
import { readTrello } from '../adapters/trello.ts';
import type { Document } from '../document.ts';
import { Unreadable } from './unreadable.ts';

/** The lists that a Slack export has beside its messages. */
const SLACK_LISTS = /(?:^|\/)(?:users|channels|groups|dms|mpims|integration_logs|canvases|lists)\.json$/i;

export function readJson(file: string, json: string, timezone: string, users?: string): Document {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    // The parser's own message differs between versions of Node, and the report must not.
    throw new Unreadable('corrupt', 'not valid JSON');
  }
  const list = Array.isArray(value) ? value : (value as { messages?: unknown } | null)?.messages;
  if (Array.isArray(list)) {
    if (list.some(isSlackPost)) return { blocks: readSlack(list, json, timezone, users) };
    if (list.length === 0 || SLACK_LISTS.test(file)) return { blocks: [] };
  }
  const tickets = Array.isArray(list) ? readGithub(list) : readTrello(value);
  if (!tickets) throw new Unreadable('unknown-json');
  return { blocks: [], tickets };
}
