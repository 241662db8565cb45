// Inputs, results and items as variables. They are never pasted into a script.
import type { StepContext } from '../../steps/define/context.ts';
import type { TaskFile } from './schema.ts';

export type Variables = Record<string, string | undefined>;

/** Each kind of step adds its own fields. */
export type Context = StepContext<Record<string, unknown>> & { item?: unknown; outcome?: string };

export const variableOf = (kind: 'INPUT' | 'RESULT', name: string): string =>
  `${kind}_${name.toUpperCase().replace(/\W/g, '_')}`;

export const textOf = (value: unknown): string =>
  value === null || value === undefined ? '' : typeof value === 'string' ? value : JSON.stringify(value);

/** The results of an `each` come one to a line, less those of items that failed. */
export const resultText = (result: unknown): string =>
  Array.isArray(result) ? result.flatMap((one) => (one === null ? [] : textOf(one))).join('\n') : textOf(result);

export const inputVariables = ({ input: declared = {} }: TaskFile, input: Record<string, unknown>): Variables =>
  Object.fromEntries(Object.keys(declared).map((name) => [variableOf('INPUT', name), textOf(input[name])]));

export function variablesOf(file: TaskFile, context: Context): Variables {
  const { id, step, attempt, slot = '', home, input, results, item, outcome } = context;
  const given = file.steps.filter(({ name }) => Object.hasOwn(results, name));
  return {
    ...inputVariables(file, input),
    ...Object.fromEntries(given.map(({ name }) => [variableOf('RESULT', name), resultText(results[name])])),
    ...(item !== undefined && { ITEM: textOf(item) }),
    ...(outcome && { STEPLEDGER_OUTCOME: outcome }),
    STEPLEDGER_TASK: id,
    STEPLEDGER_STEP: step,
    STEPLEDGER_ATTEMPT: String(attempt),
    STEPLEDGER_SLOT: slot,
    STEPLEDGER_HOME: home,
  };
}

const REFERENCE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g;

export const namesIn = (text: string): string[] =>
  [...text.matchAll(REFERENCE)].map(([, bare, braced]) => bare ?? braced ?? '');

/** Fills in `$NAME` and `${NAME}`, once: what a value holds stays text. A name that is not known stays as it is. */
export const expand = (text: string, variables: Variables): string =>
  text.replace(REFERENCE, (whole, bare, braced) =>
    Object.hasOwn(variables, bare ?? braced) ? (variables[bare ?? braced] ?? '') : whole,
  );
