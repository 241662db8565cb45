// Chinese for each code of the catalogue.
import type { Wording } from '../catalogue/index.ts';
import { agent } from './agent.ts';
import { builtIn } from './built-in.ts';
import { engine } from './engine.ts';
import { failures } from './failures.ts';
import { invalid } from './invalid.ts';
import { loading } from './loading.ts';
import { outside } from './outside.ts';
import { refusals } from './refusals.ts';
import { terms } from './terms.ts';

export const SENTENCES: Wording = {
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
