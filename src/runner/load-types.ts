import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf } from '../base/errors.ts';
import { isTaskType, type TaskType } from '../steps/define/definition.ts';
import { builtInTypes } from '../tasks/index.ts';

const SOURCE = /\.(ts|mts|js|mjs)$/;
/** Hidden files, modules that task files share, declarations and tests. */
const PASSED_OVER = /^[._]|\.(d|test|spec)\.\w+$/;

function taskFiles(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isDirectory() && SOURCE.test(entry.name) && !PASSED_OVER.test(entry.name))
      .map((entry) => entry.name)
      .sort();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw new Error(`Cannot read ${folder}: ${messageOf(error)}. Make it a folder that this user can read.`);
  }
}

async function createImporter(home: string) {
  const [{ createJiti }, { compileApart }, stepledger, zod] = await Promise.all([
    import('jiti'),
    import('./compile-apart.ts'),
    import('../index.ts'),
    import('zod'),
  ]);
  const jiti = createJiti(join(home, 'tasks', '_'), {
    transform: compileApart(join(home, 'tasks')),
    virtualModules: { stepledger, zod },
    // With its output cached, a restart never loads the compiler. The default place is shared with other users.
    fsCache: join(home, 'state', '.cache'),
  });
  return (file: string) => jiti.import(file, { default: true });
}

function explain(file: string, error: unknown): Error {
  const cause = messageOf(error).split('\nRequire stack:')[0]?.replace(/\s+/g, ' ').trim().replace(/\.$/, '');
  const line = error instanceof Error ? /^:\d+/.exec(error.stack?.split(file).at(1) ?? '')?.[0] : undefined;
  const remedy = /MODULE_NOT_FOUND/.test(codeOf(error) ?? '')
    ? 'Correct the import, or run npm install for that package in the home'
    : 'Correct the file, or move it out of tasks/';
  return new Error(`The task file ${file}${line ?? ''} does not load: ${cause}. ${remedy}, and start again.`);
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

type Found = { type: TaskType; from: string };

async function typesOfHome(home: string): Promise<Found[]> {
  const files = taskFiles(join(home, 'tasks')).map((name) => join(home, 'tasks', name));
  if (files.length === 0) return [];
  const load = await createImporter(home);
  const found: Found[] = [];
  for (const from of files) {
    try {
      for (const type of typesIn(await load(from))) found.push({ type, from });
    } catch (error) {
      throw explain(from, error);
    }
  }
  return found;
}

/** The built-in types, then the home's, then `given`. A later one of these three replaces an earlier of its name. */
export async function loadTypes(home: string, given: readonly TaskType[] = []): Promise<TaskType[]> {
  if (!Array.isArray(given) || !given.every(isTaskType)) {
    throw new TypeError("The `tasks` option must be a list of task types, each made with task('name').");
  }
  const types = new Map(builtInTypes.map((type) => [type.name, type]));
  const addAll = (found: readonly Found[]): void => {
    const seen = new Map<string, Found>();
    for (const { type, from } of found) {
      const other = seen.get(type.name);
      if (other && other.type !== type) {
        throw new Error(`Two task types are named "${type.name}", in ${other.from} and ${from}. Rename one.`);
      }
      seen.set(type.name, { type, from });
      types.set(type.name, type);
    }
  };

  addAll(await typesOfHome(home));
  addAll(given.map((type, index) => ({ type, from: `tasks[${index}]` })));
  return [...types.values()];
}
