// The secrets of answer links and event URLs, as the routes are handed them.

export const LINK_KINDS = ['answers', 'events'] as const;
export type LinkKind = (typeof LINK_KINDS)[number];

export interface LinkKeys {
  /** Whether we made this link. The question may have ended or changed since. */
  opensQuestion(link: { id: string; block: string; digest: string; key: string }): Promise<boolean>;
  opensEvent(url: { id: string; name: string; key: string }): Promise<boolean>;
  /** As a notice has it: short, and with secrets masked. */
  goalOf(id: string): Promise<string>;
  /** Voids all of this kind that have been given out. */
  rotate(kind: LinkKind): Promise<void>;
  /** Posts the notice of each open question again, with its link as it is now. Returns how many. */
  resend(): Promise<number>;
}
