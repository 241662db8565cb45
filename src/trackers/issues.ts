// Lists a repository's issues, for steps.
import type { Tracker } from '../steps/define/tracker-port.ts';
import { Api, type Item } from './api.ts';
import type { TrackerConfig } from './config.ts';
import { OWN_MARK } from './vendor.ts';

export async function* listIssues(
  name: string,
  config: TrackerConfig,
  { since, signal }: Parameters<Tracker['issues']>[0],
): AsyncIterable<Item[]> {
  // Both list by creation, so an issue that changes meanwhile stays on its page.
  const pages = new Api(name, config, signal).pages('/issues', { state: 'all', ...(since && { since }) });
  for await (const { items } of pages) yield items.filter(({ body }) => !String(body).includes(OWN_MARK));
}
