// The team's own names for its people and projects.
import type { Settings } from '../team/settings.ts';
import type { Leftover } from './entry.ts';
import { holds, spaced } from './phrases.ts';

export function namer({ people = {}, projects = {} }: Settings): <Line extends Leftover>(line: Line) => Line {
  const rows = (table: Record<string, string[]>): [string, string][] =>
    Object.entries(table).flatMap(([name, words]) =>
      [name, ...words].map((word): [string, string] => [spaced(word), name]),
    );
  const persons = new Map(rows(people));
  const words = rows(projects);
  if (persons.size + words.length === 0) return (line) => line;
  return (line) => {
    const owners = line.owner?.split(/, /).map((name) => persons.get(spaced(name)) ?? name);
    const about = spaced([line.project, line.key, line.text, ...(line.labels ?? [])].join(' '));
    const project = words.find(([word]) => holds(about, word))?.[1];
    const known = line.email && persons.get(spaced(line.email));
    return { ...line, ...(owners && { owner: known || [...new Set(owners)].join(', ') }), ...(project && { project }) };
  };
}
