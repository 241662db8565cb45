// An action's flags, derived from its schema in the action table.
import { InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';
import type { Json } from '../checkpoint/records.ts';
import { ACTIONS, type ActionName } from '../steps/views/action-table.ts';
import { exactJson, json, truth } from './flags.ts';

/** Keeps a parsed value from commander, which turns a null into an empty string. */
interface Given {
  value: Json;
}

/** `--value yes` is the text "yes". What starts like an object or a list was meant as JSON, so a slip in it is refused. */
function jsonOrText(text: string): Json {
  try {
    return exactJson(text);
  } catch (error) {
    if (error instanceof InvalidArgumentError) throw error;
    if (!/^\s*[[{]/.test(text)) return text;
    throw new InvalidArgumentError(
      `It starts like JSON but does not parse. Put JSON in single quotes, like '{"amount":40}', or text in both kinds: '"[draft]"'.`,
    );
  }
}

/** A list of names may be one bare name. */
const jsonOrName = (text: string): Json => (/^\s*\[/.test(text) ? json(text) : [text]);

function flagFor(field: string, schema: z.ZodType): Option {
  const optional = schema instanceof z.ZodOptional;
  const inner = (optional ? schema.unwrap() : schema) as z.ZodType;
  const make = (placeholder: string, parse: (text: string) => Json): Option =>
    new Option(
      `--${field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} ${placeholder}`,
      `${schema.description ?? inner.description ?? ''}${optional ? '' : ' (required)'}`,
    )
      .argParser((text): Given => ({ value: parse(text) }))
      .makeOptionMandatory(!optional);

  // A verdict such as --happened must be spelt out; a switch such as --effects need not be.
  if (inner instanceof z.ZodBoolean) return make(optional ? '[true|false]' : '<true|false>', truth);
  if (inner instanceof z.ZodUnknown) return make('<json|text>', jsonOrText);
  if (inner instanceof z.ZodArray)
    return make('<json>', z.safeParse(inner.element, 'name').success ? jsonOrName : json);
  return make(inner instanceof z.ZodEnum ? `<${inner.options.join('|')}>` : '<text>', (text) => text);
}

export const flagsOf = (action: ActionName): Option[] =>
  Object.entries(ACTIONS[action].body.shape).map(([field, schema]) => flagFor(field, schema));

/** The request's body, from what commander parsed. */
export function bodyOf(action: ActionName, flags: Record<string, unknown>): Record<string, Json> {
  const body: Record<string, Json> = {};
  for (const field of Object.keys(ACTIONS[action].body.shape)) {
    const given = flags[field] as Given | true | undefined;
    if (given !== undefined) body[field] = given === true ? true : given.value;
  }
  return body;
}
