import { resolve } from 'node:path';
import { type Configured, configured } from '../base/configured.ts';
import type { Tracker } from '../steps/define/tracker-port.ts';
import type { TrackerConfig } from './config.ts';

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
