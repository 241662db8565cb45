// Collects the names that a build offers to its users, as lists by where they are found.
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const ENTRIES = { stepledger: 'dist/bundle/index.js', 'stepledger/testing': 'dist/bundle/testing.js' };
const load = (root, file) => import(pathToFileURL(join(root, file)).href);

export async function exportedValues(root) {
  const names = {};
  for (const [entry, file] of Object.entries(ENTRIES)) names[entry] = Object.keys(await load(root, file));
  return names;
}

/** Each command under its name and its aliases, with its long and short flags and its arguments in order. */
export async function commands(root) {
  const names = {};
  const visit = (command, path) => {
    names[path] = [
      ...command.registeredArguments.map((argument, index) => `${index + 1}:${argument.name()}`),
      ...command.options.flatMap(({ long, short }) => [long, short].filter(Boolean)),
    ];
    for (const inner of command.commands) {
      for (const name of [inner.name(), ...inner.aliases()]) visit(inner, `${path} ${name}`);
    }
  };
  const { buildProgram } = await load(root, 'dist/cli/program.js');
  visit(
    buildProgram(() => {}),
    'stepledger',
  );
  return names;
}

/** The dotted paths of a JSON Schema's properties. */
function fieldsOf(schema = {}, prefix = '') {
  const { properties = {}, items, anyOf = [], oneOf = [] } = schema;
  const own = Object.entries(properties).flatMap(([name, inner]) => [
    prefix + name,
    ...fieldsOf(inner, `${prefix}${name}.`),
  ]);
  const below = [...(items ? [items] : []), ...anyOf, ...oneOf].flatMap((inner) => fieldsOf(inner, prefix));
  return [...new Set([...own, ...below])];
}

/** Routes, MCP tools, built-in types and metrics, as a running daemon gives them. */
export async function served(daemon) {
  const names = {};
  const { paths, components } = (await daemon.get('/openapi.json')).body;
  const jsonOf = (body) => body?.content?.['application/json']?.schema;
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, { operationId, parameters = [], requestBody, responses }] of Object.entries(methods)) {
      names[`${method.toUpperCase()} ${path}`] = [
        operationId,
        ...parameters.map((parameter) => `${parameter.in}:${parameter.name}`),
        ...fieldsOf(jsonOf(requestBody), 'body:'),
        ...fieldsOf(jsonOf(responses[200]), 'reply:'),
      ];
    }
  }
  for (const [name, schema] of Object.entries(components.schemas)) names[`schema ${name}`] = fieldsOf(schema);
  const { tools } = (await daemon.post('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' })).body.result;
  for (const { name, inputSchema } of tools) names[`tool ${name}`] = fieldsOf(inputSchema);
  for (const { name, input } of (await daemon.get('/task-types')).body.types) names[`type ${name}`] = fieldsOf(input);
  names.metrics = [...(await daemon.get('/metrics')).text.matchAll(/^# TYPE (\w+) (\w+)$/gm)].map(
    ([, name, kind]) => `${name}:${kind}`,
  );
  return names;
}

/** Types leave nothing to look at when a program runs, so the compiler is asked. Returns its complaints. */
export function compile(root, home, lines) {
  mkdirSync(home.path('node_modules'));
  symlinkSync(root, home.path('node_modules/stepledger'));
  const compilerOptions = {
    strict: true,
    noEmit: true,
    noErrorTruncation: true,
    module: 'NodeNext',
    skipLibCheck: true,
  };
  home.write('tsconfig.json', {
    compilerOptions: { ...compilerOptions, types: ['node'], typeRoots: [join(root, 'node_modules/@types')] },
  });
  home.write(
    'names.mts',
    `import type * as main from 'stepledger';
    import type * as testing from 'stepledger/testing';
    type Keys<T> = T extends string ? T : T extends object ? keyof T & string : never;
    type Paths<T, Depth extends 0[] = []> = Depth['length'] extends 5 ? never
      : T extends readonly (infer Item)[] ? Paths<Item, [...Depth, 0]>
      : T extends object ? { [K in keyof T & string]-?: Below<string extends K ? '*' : K, Paths<T[K], [...Depth, 0]>> }[keyof T & string]
      : never;
    type Below<Key extends string, Rest> = Key | \`\${Key}.\${Rest & string}\`;
    type Options<Call, At extends number> = Call extends (...given: infer Given) => unknown ? Given[At] : never;
    type Context = main.StepContext;
    type Chain = main.TaskChain<unknown, unknown, {}, unknown>;
    type Config = main.DaemonOptions['config'];
    ${lines.join('\n')}`,
  );
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const { stdout, stderr, status } = spawnSync(process.execPath, [tsc, '-p', home.dir], { encoding: 'utf8' });
  return { status, output: stdout + stderr };
}
