import type { TypePage, TypeView } from '../../http/types.ts';
import { table } from '../columns.ts';
import { withDaemon } from '../connect.ts';
import { EXIT } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { placeOf } from '../place.ts';
import { type Line, Terminal, tint } from '../terminal.ts';

interface ObjectSchema {
  properties?: Record<string, { type?: string; description?: string; default?: unknown }>;
  required?: string[];
}

function describeType({ name, description, input }: TypeView): Line[] {
  const { properties = {}, required = [] } = (input ?? {}) as ObjectSchema;
  const fields = Object.entries(properties).map(([field, { type = '', description = '', default: usual }]) => [
    field,
    tint('dim', `${type}${required.includes(field) ? ' (required)' : ''}`),
    `${description}${usual === undefined ? '' : ` (default: ${JSON.stringify(usual)})`}`.trim(),
  ]);
  return [[tint('bold', name), description ? `  ${description}` : ''], ...table(fields, '  ')];
}

export async function types(flags: PlaceFlags): Promise<number> {
  const { types } = await withDaemon(placeOf(flags), ({ client }) => client.get<TypePage>('/task-types'));
  if (flags.json) new Terminal().json({ types });
  else new Terminal().print(...types.flatMap(describeType));
  return EXIT.ok;
}
