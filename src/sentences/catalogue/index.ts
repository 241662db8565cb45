// Every sentence of ours that a reply may hold. A code is a group and a name, such as `block.crash-loop`, and is public.
// A list holds other forms of one sentence, such as its plural, or its wording in older journals. See ../recognise.ts.
import { agent } from './agent.ts';
import { builtIn } from './built-in.ts';
import { engine } from './engine.ts';
import { failures } from './failures.ts';
import { invalid } from './invalid.ts';
import { loading } from './loading.ts';
import { outside } from './outside.ts';
import { refusals } from './refusals.ts';
import { terms } from './terms.ts';

export const CATALOGUE = {
  ...agent,
  ...builtIn,
  ...engine,
  ...failures,
  ...invalid,
  ...loading,
  ...outside,
  ...refusals,
  ...terms,
};

export type Group = keyof typeof CATALOGUE;

/** A language's text for every code, so that a missing one doesn't compile. */
export type Wording = { [In in Group]: Record<keyof (typeof CATALOGUE)[In], string> };
