// What a commit and a pull request say in the same way.
import type { Entry } from '../../entries/entry.ts';

export const isBot = (name: string): boolean =>
  /\[bot\]|^app\/|[-_ ](?:ro)?bot$|^(?:dependabot|renovate|greenkeeper|github[- ]actions|weblate|semantic-release)\b/i.test(
    name,
  );

/** The issues that its description settles: "Fixes #12". */
export function closedBy(body: string): string[] | undefined {
  const keys = body
    .slice(0, 20_000)
    .match(/(?<=\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? )(?:#\d+|[A-Z][A-Z\d]+-\d+)\b/gi);
  return keys ? [...new Set(keys)].slice(0, 20) : undefined;
}

export function revertedBy(subject: string, body: string): Entry['reverts'] {
  const commit = /^This reverts commit ([\da-f]{7,64})/m.exec(body)?.[1];
  const title = (/^revert:? ["“](.+)["”]/i.exec(subject) ?? /^revert: (.+)/i.exec(subject))?.[1];
  // A body may quote a revert that was squashed into other work.
  return title || (commit && /^revert/i.test(subject)) ? { ...(commit && { commit }), title: title ?? '' } : undefined;
}
