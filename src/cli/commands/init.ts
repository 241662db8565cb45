import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { codeOf, messageOf } from '../../base/errors.ts';
import { packageFile } from '../../base/package.ts';
import { table } from '../columns.ts';
import { EXIT, Failure } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { placeOf, shellWord } from '../place.ts';
import { Terminal, tint } from '../terminal.ts';

const DIGEST = `import { task, z } from 'stepledger';

// Stop this at any point and run it again: finished steps are checked, and only those whose files changed are redone.
export default task('digest', {
  description: 'Lists the first line and the length of each note',
  input: z.object({ folder: z.string().default('materials') }),
  goal: ({ folder }) => \`Write a digest of \${folder}\`,
})
  .step('files', ({ input, evidence }) => evidence.folder(input.folder))
  .each('read', { over: 'files' }, async ({ item, readFile }) => {
    const text = (await readFile(item)).toString().trim();
    const title = text.split('\\n')[0]?.replace(/^#+ /, '');
    return \`- \${title} (\${item}, \${text.split(/\\s+/).length} words)\`;
  })
  .step('write', async ({ id, results, writeFile }) => {
    const digest = \`out/\${id}/digest.md\`;
    await writeFile(digest, \`# Digest\\n\\n\${results.read.join('\\n')}\\n\`);
    return { digest };
  });
`;

const ARCHIVE = `# yaml-language-server: $schema=../task.schema.json
goal: Pack $INPUT_FOLDER into an archive
input:
  folder: { default: materials }
# To have \`stepledger serve\` start it every night:
# schedule: { cron: '0 2 * * *' }
steps:
  - name: pack
    run: tar -czf "out/$STEPLEDGER_TASK/archive.tgz" -- "$INPUT_FOLDER"
    reads: $INPUT_FOLDER
    makes: out/$STEPLEDGER_TASK/archive.tgz
    # Without this, a command that a crash cut short waits for a person.
    repeatable: true
  - name: count
    run: tar -tzf "out/$STEPLEDGER_TASK/archive.tgz" | grep -cv '/$'
    repeatable: true
`;

/** Nothing is installed in a new home, so an editor is led to this installation's types. */
const tsconfig = () => ({
  compilerOptions: {
    ...{ target: 'es2023', module: 'preserve', moduleResolution: 'bundler', allowImportingTsExtensions: true },
    ...{ strict: true, noEmit: true, skipLibCheck: true },
    paths: {
      stepledger: [packageFile('dist/index.d.ts')],
      'stepledger/testing': [packageFile('dist/testing/index.d.ts')],
      zod: [fileURLToPath(import.meta.resolve('zod')).replace(/\.js$/, '.d.ts')],
    },
  },
  include: ['tasks'],
});

const FILES = {
  'stepledger.config.json': '{\n  "channels": {},\n  "models": {},\n  "schedules": {}\n}\n',
  'tasks/digest.ts': DIGEST,
  'tasks/archive.yaml': ARCHIVE,
  'task.schema.json': readFileSync(packageFile('dist/task.schema.json'), 'utf8'),
  'tsconfig.json': `${JSON.stringify(tsconfig(), null, 2)}\n`,
  'materials/monday.md': '# Monday\n\n## Done\n\n- Shipped the new sign-in page\n- Fixed the export of long names\n',
  'materials/wednesday.md': '# Wednesday\n\n## Risks\n\n- The billing test account expires on Friday\n',
  'materials/friday.md': '# Friday\n\n## Next week\n\n- Move the search index to the new server\n',
  '.gitignore': '/state/\n/out/\n/.env\n',
};

/** Writes the file unless it is there. Returns whether it did. */
function addFile(path: string, text: string): boolean {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, text, { flag: 'wx' });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

export async function init(dir: string | undefined, flags: PlaceFlags): Promise<number> {
  const { home } = placeOf({ home: dir ?? flags.home }, { mayBeNew: true });
  const terminal = new Terminal();
  try {
    // Sample notes among a person's real ones would end up in their report.
    const hasMaterials = !mkdirSync(join(home, 'materials'), { recursive: true });
    const files = Object.entries(FILES).filter(([name]) => !(hasMaterials && name.startsWith('materials/')));
    terminal.print(...table(files.map(([name, text]) => [addFile(join(home, name), text) ? 'made' : 'kept', name])));
  } catch (error) {
    throw new Failure(`Cannot make a home at ${home}: ${messageOf(error)}.`, 'Choose a folder that you can write to.');
  }
  const path = relative('.', home);
  const next = [...(path ? [`cd ${shellWord(path.startsWith('..') ? home : path)}`] : []), 'stepledger run digest'];
  terminal.print('', `${home} is ready. Run its example:`, ...next.map((line) => ['  ', tint('cyan', line)]));
  return EXIT.ok;
}
