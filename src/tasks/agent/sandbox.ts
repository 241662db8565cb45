// Runs commands under bubblewrap: the system's programs, the workspace, materials/ read-only, and no network.
import { execFile } from 'node:child_process';
import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MATERIALS, RECORDS, type Workspace } from './workspace.ts';

/** Of /etc, only what programs need to start. The rest holds the machine's secrets. */
const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
const SETTINGS = ['/etc/alternatives', '/etc/ld.so.cache', '/etc/localtime', '/etc/ssl/openssl.cnf'];
const ISOLATION = ['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'];
const NODE_FOLDER = dirname(process.execPath);

export type SandboxProbe = { available: true } | { available: false; reason: string; remedy: string };

const INSTALL = 'On Linux, install bubblewrap, and let this user make user namespaces.';
const APPARMOR =
  'AppArmor does this on Ubuntu 24.04 and later. Put `profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }` ' +
  'in /etc/apparmor.d/bwrap, after the line `abi <abi/4.0>,`, and run `sudo systemctl reload apparmor`.';

/** All that a command sees of the environment. bwrap gets no more, since its own shows in the sandbox's /proc. */
export const bareEnvironment = (): Record<string, string> => ({
  PATH: process.env.PATH ?? '/usr/bin:/bin',
  LANG: 'C.UTF-8',
});

/** `home` is covered where it lies inside a mounted folder, as /usr/src/app does. */
function systemMounts(home?: string): string[] {
  const present = SYSTEM.filter((path) => existsSync(path));
  const links = present.filter((path) => lstatSync(path).isSymbolicLink());
  // Node may be installed anywhere, with its libraries beside it.
  const node = [process.execPath, join(NODE_FOLDER, '../lib')].filter(
    (path) => !SYSTEM.some((root) => `${path}/`.startsWith(`${root}/`)),
  );
  const bound = [...present.filter((path) => !links.includes(path)), ...SETTINGS, ...node];
  const exposed = home && bound.some((path) => `${home}/`.startsWith(`${path}/`));
  return [
    ...['--proc', '/proc', '--remount-ro', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
    ...bound.flatMap((path) => ['--ro-bind-try', path, path]),
    ...links.flatMap((path) => ['--symlink', readlinkSync(path), path]),
    ...(exposed ? ['--tmpfs', home] : []),
    ...['--setenv', 'PATH', `${NODE_FOLDER}:/usr/local/bin:/usr/bin:/bin`, '--setenv', 'HOME', '/tmp'],
  ];
}

/** The arguments for `bwrap`, up to the command. It leaves an empty `materials` folder in the workspace. */
export function sandboxArguments(home: string, { folder, root, materials }: Workspace): string[] {
  const inside = `/task/${folder}`;
  return [
    ...ISOLATION,
    ...systemMounts(realpathSync(home)),
    ...['--bind', root, inside, '--ro-bind', join(root, RECORDS), `${inside}/${RECORDS}`],
    ...[`/task/${MATERIALS}`, `${inside}/${MATERIALS}`].flatMap((target) =>
      existsSync(materials) ? ['--ro-bind', materials, target] : ['--tmpfs', target, '--remount-ro', target],
    ),
    ...['--remount-ro', '/', '--chdir', inside, '--'],
  ];
}

/** Starts a real sandbox, because bubblewrap is often installed where the kernel or a container forbids it. */
export function probeSandbox(): Promise<SandboxProbe> {
  const args = [...ISOLATION, ...systemMounts(), '--', '/bin/sh', '-c', ':'];
  return new Promise((resolve) => {
    execFile('bwrap', args, { env: bareEnvironment(), timeout: 20_000 }, (error, _stdout, stderr) => {
      if (!error) return resolve({ available: true });
      const reason =
        error.code === 'ENOENT'
          ? 'bubblewrap (bwrap) is not installed'
          : `bubblewrap cannot start a sandbox here: ${stderr.trim() || `it ended with ${error.signal ?? error.code}`}`;
      resolve({ available: false, reason, remedy: /RTM_NEWADDR|setting up uid map/.test(stderr) ? APPARMOR : INSTALL });
    });
  });
}
