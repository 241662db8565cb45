// Runs commands under bubblewrap: the system's programs, the workspace, materials/ read-only, and what its owner opens.
import { execFile } from 'node:child_process';
import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { z } from 'zod';
import { Fatal } from '../../base/errors.ts';
import { within } from '../../base/paths.ts';
import type { Surroundings } from '../../steps/define/context.ts';
import { MATERIALS, RECORDS } from './places.ts';
import type { Workspace } from './workspace.ts';

/** Of /etc, only what programs need to start. The rest holds the machine's secrets. */
const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
const SETTINGS = ['/etc/alternatives', '/etc/ld.so.cache', '/etc/localtime', '/etc/ssl/openssl.cnf'];
const NETWORK_SETTINGS = [
  '/etc/resolv.conf',
  '/etc/hosts',
  '/etc/nsswitch.conf',
  '/etc/ssl/certs',
  '/etc/ca-certificates',
  '/etc/pki/ca-trust',
  '/etc/pki/tls/certs',
];
const ISOLATION = ['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'];
const NODE_FOLDER = dirname(process.execPath);

export interface SandboxOptions {
  /** Commands share the machine's network, loopback included. Refused on a daemon with no token. */
  network?: boolean;
  /** Absolute paths that commands may read, such as a toolchain's. The `bin` of each is put on the PATH. */
  mounts?: readonly string[];
}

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
function systemMounts(home?: string, { network, mounts = [] }: SandboxOptions = {}): string[] {
  const present = SYSTEM.filter((path) => existsSync(path));
  const links = present.filter((path) => lstatSync(path).isSymbolicLink());
  // Node may be installed anywhere, with its libraries beside it.
  const node = [process.execPath, join(NODE_FOLDER, '../lib')].filter(
    (path) => !SYSTEM.some((root) => `${path}/`.startsWith(`${root}/`)),
  );
  const bound = [
    ...present.filter((path) => !links.includes(path)),
    ...SETTINGS,
    ...(network ? NETWORK_SETTINGS : []),
    ...node,
  ];
  const bind = (path: string): string[] => [
    ...['--ro-bind-try', path, path],
    ...(home && existsSync(path) && within(path, home)
      ? ['--tmpfs', join(path, relative(realpathSync(path), home))]
      : []),
  ];
  const programs = [...mounts.map((path) => join(path, 'bin')), NODE_FOLDER, '/usr/local/bin', '/usr/bin', '/bin'];
  return [
    ...['--proc', '/proc', '--remount-ro', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
    ...bound.flatMap(bind),
    ...links.flatMap((path) => ['--symlink', readlinkSync(path), path]),
    ...mounts.flatMap(bind),
    ...['--setenv', 'PATH', programs.join(':'), '--setenv', 'HOME', '/tmp'],
  ];
}

/** The arguments for `bwrap`, up to the command. It leaves an empty `materials` folder in the workspace. */
export function sandboxArguments(home: string, workspace: Workspace, options: SandboxOptions = {}): string[] {
  const { folder, root, materials, repository } = workspace;
  const inside = `/task/${folder}`;
  return [
    ...ISOLATION,
    ...(options.network ? ['--share-net'] : []),
    ...systemMounts(realpathSync(home), options),
    ...['--bind', root, inside],
    // A hook or a line of config in .git would run outside, at the next git command that a person gives there.
    ...[RECORDS, ...(repository ? ['.git'] : [])].flatMap((name) => [
      '--ro-bind',
      join(root, name),
      `${inside}/${name}`,
    ]),
    ...(materials ? [`/task/${MATERIALS}`, `${inside}/${MATERIALS}`] : []).flatMap((target) =>
      materials && existsSync(materials)
        ? ['--ro-bind', materials, target]
        : ['--tmpfs', target, '--remount-ro', target],
    ),
    ...['--remount-ro', '/', '--chdir', inside, '--'],
  ];
}

const optionsSchema = z.strictObject({
  network: z.boolean().optional(),
  mounts: z.array(z.string().refine(isAbsolute, 'Give an absolute path')).optional(),
});

export function checkOptions(options: SandboxOptions): void {
  const { error } = optionsSchema.safeParse(options);
  if (error) throw new TypeError(`The agent's sandbox option is not valid.\n${z.prettifyError(error)}`);
}

/** Throws if this daemon cannot open the sandbox so. */
export function checkOpenings({ network, mounts = [] }: SandboxOptions, { needsToken }: Surroundings): void {
  if (network && !needsToken) {
    throw new Fatal(
      "sandbox.network would let the model's commands reach this daemon's API, which has no token. Start the daemon with STEPLEDGER_TOKEN set, or add users to its config.",
    );
  }
  const missing = mounts.find((path) => !existsSync(path));
  if (missing) throw new Fatal(`sandbox.mounts: ${missing} does not exist on this machine.`);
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
