// What steps know of issue trackers and git repositories. src/trackers/ implements it.

export interface Tracker {
  readonly name: string;
  /**
   * Its issues and pull requests, a page at a time, as GitHub's and Gitea's APIs give them. With `since`, an ISO time,
   * only those that changed from then on. The daemon's own issues are left out.
   */
  issues(query: { since?: string | undefined; signal: AbortSignal }): AsyncIterable<Record<string, unknown>[]>;
}
