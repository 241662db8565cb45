import * as zod from 'zod';
import { codeOf, messageOf } from '../base/errors.ts';
import { PATIENT } from '../steps/calls/guard.ts';
import { isTaskType, type TaskType } from '../steps/define/definition.ts';
import type { Guard } from '../steps/plan/recorder.ts';
import { builtInTypes } from '../tasks/index.ts';
import { importerOf } from './modules.ts';
import { type Pin, pinTaskFiles, YAML } from './pin.ts';

function explain(file: string, error: unknown): Error {
  const cause = messageOf(error).split('\nRequire stack:')[0]?.replace(/\s+/g, ' ').trim().replace(/\.$/, '');
  const { stack, line: given } = Object(error);
  const line = YAML.test(file) ? given && `:${given}` : /^:\d+/.exec(String(stack).split(file).at(1) ?? '')?.[0];
  const remedy = /MODULE_NOT_FOUND/.test(codeOf(error) ?? '')
    ? 'Correct the import or the paths in tsconfig.json, or run npm install for that package in the home'
    : 'Correct the file, or move it out of tasks/';
  return new Error(`The task file ${file}${line ?? ''} does not load: ${cause}. ${remedy}, and try again.`);
}

function typesIn(exported: unknown): TaskType[] {
  const types: unknown[] = Array.isArray(exported) ? exported : [exported];
  // Reading a type's definition also checks its steps.
  if (types.every(isTaskType)) return types;
  throw new Error(
    "its default export is not a task type or a list of them. Write `export default task('name').step(…)`; " +
      'a module that task files share goes in a subfolder, or has a name that starts with _',
  );
}

export type Found = { type: TaskType; file?: string; scheduleLines?: Record<string, number> };
type Warn = (text: string) => void;

async function typesInYaml(file: string, pin: Pin, warn: Warn): Promise<Found[]> {
  const { code, fault } = pin.files[file] as Pin['files'][string];
  if (fault) throw new Error(fault);
  const found = (await import('../tasks/yaml/index.ts')).typeInYaml(file, code, warn);
  return found ? [{ ...found, file }] : [];
}

async function typesOfHome(home: string, pin: Pin, stepledger: object, guard: Guard, warn: Warn): Promise<Found[]> {
  const load = importerOf(home, pin, { stepledger, zod });
  const found: Found[] = [];
  for (const file of pin.entries) {
    try {
      if (YAML.test(file)) {
        found.push(...(await typesInYaml(file, pin, warn)));
        continue;
      }
      const exported = (await guard(`the top level of ${file}`, () => load(file), PATIENT)) as { default?: unknown };
      for (const type of typesIn(exported?.default ?? exported)) found.push({ type, file });
    } catch (error) {
      throw explain(file, error);
    }
  }
  return found;
}

/**
 * The built-in types, then the home's, then `given`. A later one of these three replaces an earlier of its name.
 * `stepledger` is what task files import under that name.
 */
export function typeLoader(stepledger: object, given: readonly TaskType[] = []) {
  if (!Array.isArray(given) || !given.every(isTaskType)) {
    throw new TypeError("The `tasks` option must be a list of task types, each made with task('name').");
  }
  return async (
    settings: { home: string; pin?: Pin },
    guard: Guard,
    pinned?: (paths: string[]) => void,
  ): Promise<{ types: Found[]; pin: Pin; warnings: string[] }> => {
    const warnings: string[] = [];
    const warn: Warn = (text) => warnings.push(text);
    const { home, pin = pinTaskFiles(home, warn) } = settings;
    if (!settings.pin) pinned?.(Object.keys(pin.files));
    const types = new Map<string, Found>(builtInTypes.map((type) => [type.name, { type }]));
    for (const group of [
      await typesOfHome(home, pin, stepledger, guard, warn),
      given.map((type): Found => ({ type })),
    ]) {
      const seen = new Map<string, { type: TaskType; from: string }>();
      for (const [index, found] of group.entries()) {
        const { type, file } = found;
        const [other, from] = [seen.get(type.name), file ?? `tasks[${index}]`];
        if (other && other.type !== type) {
          throw new Error(`Two task types are named "${type.name}", in ${other.from} and ${from}. Rename one.`);
        }
        seen.set(type.name, { type, from });
        types.set(type.name, found);
      }
    }
    return { types: [...types.values()], pin, warnings };
  };
}
