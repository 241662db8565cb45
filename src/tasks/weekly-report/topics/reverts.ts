import type { Entry } from '../entries/entry.ts';

const titleOf = (text: string): string => text.replace(/`|(?: \(#\d+\))+$/g, '');

/** A change and its revert in one period come to nothing. A revert of older work stays, as news. */
export function withoutReverted(entries: readonly Entry[]): readonly Entry[] {
  // Newest first, so that a revert which was itself reverted takes nothing back.
  const depth = ({ text }: Entry): number => text.split(/revert|reapply/i).length;
  const reverts = entries
    .filter(({ reverts, section }) => reverts && section === 'done')
    .sort((a, b) => depth(b) - depth(a));
  const changes = entries.filter(
    ({ section, source, key }) => section === 'done' && (source.commit || key?.startsWith('#')),
  );
  const gone = new Set<Entry>();
  // A log has its newest commit first.
  const place = new Map(changes.map((entry, at) => [entry, at]));
  for (const revert of reverts) {
    if (gone.has(revert)) continue;
    const { commit, title = '' } = revert.reverts ?? {};
    const named = changes.find(({ source }) => source.commit && commit?.startsWith(source.commit));
    const targets = changes.filter((entry) => {
      if (entry === named) return true;
      // The same change may be both a commit and a pull request. One that came again after the revert stands.
      if (titleOf(entry.text) !== titleOf(title) || (entry.when?.to ?? '') > (revert.when?.to ?? '9')) return false;
      if (entry.source.file !== revert.source.file) return !named?.key || named.key === entry.key;
      return !named && (!entry.source.commit || (place.get(entry) ?? 0) > (place.get(revert) ?? 0));
    });
    if (targets.length === 0) continue;
    for (const entry of [revert, ...targets]) gone.add(entry);
  }
  return gone.size > 0 ? entries.filter((entry) => !gone.has(entry)) : entries;
}
