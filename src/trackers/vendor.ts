// What the mirror needs of a tracker. A new kind of tracker implements this, and gets a line in vendors.ts.

/** In the body of each issue and comment that a daemon writes. */
export const OWN_MARK = '<!-- stepledger';

export interface Issue {
  id: string;
  url: string;
  /** Tells it from an issue with the same id in a repository that was made anew. */
  createdAt: string;
}

/** What an issue shows. */
export interface Page {
  title: string;
  /** Markdown. */
  body: string;
  state: 'open' | 'done' | 'dropped';
}

export interface Comment {
  /** A later comment has a higher one. */
  id: number;
  issue: string;
  login: string;
  body: string;
  edited: boolean;
}

/** A method that throws RetryAfter or Fatal has changed nothing. After any other error, it may have. */
export interface Vendor {
  /** Throws if the token or the repository will not do, for reading or also for writing. It changes nothing. */
  check(writing: boolean): Promise<void>;
  /** The new issue is open, whatever the page's state. */
  create(page: Page): Promise<Issue>;
  /** Undefined if it has been deleted. */
  read(issue: Issue): Promise<Page | undefined>;
  edit(issue: Issue, page: Page): Promise<void>;
  /** Returns the new comment's id. */
  comment(issue: Issue, body: string): Promise<number>;
  /** The issue that holds `mark`, if one was made at about `at`. By listing, since a search lags behind. */
  findIssue(mark: string, at: number): Promise<Issue | undefined>;
  findComment(issue: Issue, mark: string): Promise<number | undefined>;
  /** The comments on all issues from `since` on, oldest first, and where to go on from. Some may come again. */
  comments(since: string, overlap: number): Promise<{ comments: Comment[]; since: string }>;
}
