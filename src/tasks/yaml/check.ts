// The mistakes that a file's shape does not show.
import { typeOf } from './inputs.ts';
import { Mistake, type Path, type Step, type TaskFile } from './schema.ts';
import { namesIn, variableOf } from './variables.ts';

const ACTIONS = ['run', 'ask', 'sleep', 'send'] as const;

/** The options that mean something only beside another key. */
const BELONGS: Partial<Record<keyof Step, keyof Step>> = {
  ...{ repeatable: 'run', makes: 'run', cwd: 'run', concurrency: 'each', tolerate: 'each' },
  ...{ answer: 'ask', who: 'ask', only: 'ask', quorum: 'ask', file: 'ask', within: 'ask', otherwise: 'within' },
};

/** What `if` or `each` names. A step wins over an input of the same name. */
export function sourceOf(file: TaskFile, step: Step, name: string): { step: string } | { input: string } | undefined {
  if (file.steps.slice(0, file.steps.indexOf(step)).some((earlier) => earlier.name === name)) return { step: name };
  return Object.hasOwn(file.input ?? {}, name) ? { input: name } : undefined;
}

export const conditionOf = (text: string): { name: string; wanted: boolean } => ({
  name: text.replace(/^not +/, ''),
  wanted: !text.startsWith('not '),
});

/** With the steps that `if` and `each` name. Undefined: all earlier ones. */
export function needsOf(file: TaskFile, step: Step): string[] | undefined {
  const named = [step.if && conditionOf(step.if).name, typeof step.each === 'string' && step.each];
  const steps = named.flatMap((name) => (name && 'step' in (sourceOf(file, step, name) ?? {}) ? name : []));
  return step.needs && [...new Set([...step.needs, ...steps])];
}

function checkKeys(step: Step, path: Path): void {
  const [action, another] = ACTIONS.filter((key) => step[key] !== undefined);
  if (!action) throw new Mistake(path, `A step needs one of ${ACTIONS.join(', ')}`);
  if (another) throw new Mistake([...path, another], `This step has ${action} already. Make it two steps`);
  for (const [key, owner] of Object.entries(BELONGS)) {
    if (key in step && !(owner in step)) throw new Mistake([...path, key], `It goes with ${owner}`);
  }
}

function checkNames(file: TaskFile, step: Step, path: Path, earlier: string[]): void {
  const known = `The steps before this one are: ${earlier.slice(-20).join(', ') || 'none'}`;
  const unknown = step.needs?.find((name) => !earlier.includes(name));
  if (unknown) throw new Mistake([...path, 'needs'], `"${unknown}" is no earlier step. ${known}`);
  if (step.if && !sourceOf(file, step, conditionOf(step.if).name)) {
    throw new Mistake(
      [...path, 'if'],
      `Expected the name of an earlier step or of an input, not an expression. ${known}`,
    );
  }
  if (typeof step.each !== 'string') return;
  const source = sourceOf(file, step, step.each);
  if (source ? 'input' in source && typeOf(file.input?.[source.input] ?? {}) !== 'array' : !/[*?/.{]/.test(step.each)) {
    throw new Mistake(
      [...path, 'each'],
      `Expected an earlier step, an input of type array, a glob or a list. ${known}`,
    );
  }
}

function checkVoters({ only, quorum, answer = 'boolean' }: Step, path: Path): void {
  if (only?.length === 0) throw new Mistake([...path, 'only'], 'It names nobody');
  if (quorum === undefined) return;
  if (answer !== 'boolean') throw new Mistake([...path, 'quorum'], 'A quorum takes a boolean answer');
  if (only && quorum > new Set(only).size)
    throw new Mistake([...path, 'quorum'], `${only.join(', ')} cannot reach a quorum of ${quorum}`);
}

/** A script may set variables of its own, so there a name that looks like ours is only doubted. */
function checkVariables(step: Step, path: Path, known: string[], warn: (mistake: Mistake) => void): void {
  const { run, undo, ask, file, send, reads, makes, each, cwd, env = {} } = step;
  const texts = {
    run,
    undo: undo?.run,
    ask,
    file,
    send: [send?.text, send?.title],
    reads,
    makes,
    each,
    cwd,
    env: Object.values(env),
  };
  for (const [key, value] of Object.entries(texts)) {
    const text = [value].flat().join('\n');
    const own = [...known, ...Object.keys(env), ...(key === 'undo' ? [variableOf('RESULT', step.name)] : [])];
    const isKnown = (name: string): boolean =>
      own.some((one) => one === name || `${one}_FILE` === name) || text.includes(`${name}=`);
    const name = namesIn(text).find((each) => /^(INPUT|RESULT)_/.test(each) && !isKnown(each));
    if (!name) continue;
    const mistake = new Mistake(
      [...path, key],
      `$${name} is not one that this step gets. It gets: ${known.slice(-20).join(', ') || 'none'}`,
    );
    if (key !== 'run' && key !== 'undo' && key !== 'env') throw mistake;
    warn(mistake);
  }
}

/** Throws Mistake. */
export function checkTaskFile(file: TaskFile, warn: (mistake: Mistake) => void): void {
  const owners = new Map<string, string>();
  const claim = (kind: 'INPUT' | 'RESULT', name: string, path: Path): string => {
    const variable = variableOf(kind, name);
    const owner = owners.get(variable);
    if (owner === name) throw new Mistake(path, `Two steps are named "${name}". Rename one`);
    // A name in another script makes no variable that could be told from the next, and is not used as one.
    if (owner && /^[ -~]+$/.test(name))
      throw new Mistake(path, `"${owner}" and "${name}" would both be $${variable}. Rename one`);
    owners.set(variable, name);
    return variable;
  };
  const inputs = Object.keys(file.input ?? {}).map((name) => claim('INPUT', name, ['input', name]));
  const earlier: string[] = [];
  for (const list of ['steps', 'finally'] as const) {
    for (const [index, step] of (file[list] ?? []).entries() as Iterable<[number, Step]>) {
      const path = [list, index];
      claim('RESULT', step.name, [...path, 'name']);
      checkKeys(step, path);
      checkVoters(step, path);
      checkNames(file, step, path, earlier);
      const results = (needsOf(file, step) ?? earlier).map((name) => variableOf('RESULT', name));
      checkVariables(step, path, [...inputs, ...results, ...Object.keys(file.env ?? {})], warn);
      if (list === 'steps') earlier.push(step.name);
    }
  }
}
