// The peers' packages: installing them, and what each weighs.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { globSync } from 'tinyglobby';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const ROOT = join(HERE, '../..');

const manifest = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

/** Installs what these contenders lack. It needs the network, so it comes before the namespace. */
export function install(contenders) {
  const npm = (...args) => execFileSync('npm', args, { cwd: HERE, stdio: ['ignore', 2, 2] });
  const wanted = contenders.flatMap(({ packages }) => packages ?? []);
  if (wanted.some((name) => !existsSync(join(HERE, 'node_modules', name)))) npm('ci', '--ignore-scripts');
  const addon = join(HERE, 'node_modules/better-sqlite3/build/Release/better_sqlite3.node');
  if (!contenders.some(({ name }) => name === 'langgraph')) return;
  try {
    process.dlopen({ exports: {} }, addon);
  } catch {
    // It is missing, or was built for another version of Node. It is compiled, with this Node's own headers if it has them.
    const nodedir = join(process.execPath, '../..');
    process.env.npm_config_build_from_source = 'true';
    if (existsSync(join(nodedir, 'include/node/node.h'))) process.env.npm_config_nodedir = nodedir;
    npm('rebuild', 'better-sqlite3', '--ignore-scripts=false');
  }
}

function locate(name, from) {
  const folder = join(from, 'node_modules', name);
  if (existsSync(folder)) return folder;
  return from === dirname(from) ? undefined : locate(name, dirname(from));
}

/** An addon's build folder is left out but for the addon itself, as it is in a prebuilt one. */
function bytesIn(folder, addonOnly = false) {
  const builtHere = existsSync(join(folder, 'binding.gyp'));
  return readdirSync(folder, { withFileTypes: true }).reduce((sum, entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return sum + (addonOnly && !path.endsWith('.node') ? 0 : statSync(path).size);
    if (['node_modules', 'obj.target'].includes(entry.name)) return sum;
    return sum + bytesIn(path, addonOnly || (builtHere && entry.name === 'build'));
  }, 0);
}

/** Megabytes of a contender's program, its packages and all that they depend on. */
export function installedSize({ packages, program }) {
  const folders = new Set();
  const add = (names, from) => {
    for (const folder of names.map((name) => locate(name, from))) {
      if (!folder || folders.has(folder)) continue;
      folders.add(folder);
      const { dependencies, optionalDependencies, peerDependencies = {}, peerDependenciesMeta } = manifest(folder);
      const peers = Object.keys(peerDependencies).filter((name) => !peerDependenciesMeta?.[name]?.optional);
      add([...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers], folder);
    }
  };
  const files = program ? [program] : [];
  if (packages) add(packages, HERE);
  else {
    const ours = manifest(ROOT);
    add(Object.keys(ours.dependencies), ROOT);
    // Not from `npm pack`: npm 10 runs the build for it, whatever --ignore-scripts says.
    files.push(...globSync([...ours.files, 'package.json', 'README.md', 'LICENSE'], { cwd: ROOT, absolute: true }));
  }
  const sizes = [...[...folders].map((folder) => bytesIn(folder)), ...files.map((file) => statSync(file).size)];
  return sizes.reduce((sum, size) => sum + size, 0) / 1e6;
}

export function versionOf({ packages, program }) {
  if (program) return /Server ([\d.]+)/.exec(execFileSync(program, ['--version'], { encoding: 'utf8' }))?.[1];
  return manifest(packages ? locate(packages[0], HERE) : ROOT).version;
}
