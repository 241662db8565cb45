import { resolve } from 'node:path';
import { Fatal } from '../base/errors.ts';
import type { Configured, Tracker } from '../steps/define/tracker-port.ts';
import type { TrackerConfig } from './config.ts';

function configured<Entry, Thing>(
  key: string,
  noun: string,
  config: Record<string, Entry>,
  open: (name: string, entry: Entry) => Thing,
): Configured<Thing> {
  const names = Object.keys(config);
  return {
    names,
    get(name) {
      if (names.includes(name)) return open(name, config[name] as Entry);
      const known = names.length ? `Configured: ${names.join(', ')}` : 'None is configured';
      throw new Fatal(`There is no ${noun} "${name}". ${known}. Add it under "${key}" in stepledger.config.json.`);
    },
  };
}

export type PlacesConfig = { trackers?: Record<string, TrackerConfig>; repos?: Record<string, string> };

/** Where a team's work is kept: its trackers, and the absolute paths of its repositories. */
export const placesOf = (
  home: string,
  { trackers = {}, repos = {} }: PlacesConfig,
): { trackers: Configured<Tracker>; repos: Configured<string> } => ({
  trackers: configured(
    'trackers',
    'tracker',
    trackers,
    (name, entry): Tracker => ({
      name,
      async *issues(query) {
        yield* (await import('./issues.ts')).listIssues(name, entry, query);
      },
    }),
  ),
  repos: configured('repos', 'repository', repos, (_name, path) => resolve(home, path)),
});
