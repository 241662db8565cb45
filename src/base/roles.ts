// Who is acting, and what their role allows.

export const ROLES = ['viewer', 'approver', 'worker', 'admin'] as const;
type Role = (typeof ROLES)[number];

/** `work` is an outside worker's calls, which reach only the steps that are a worker's. */
export type Permission = 'read' | 'answer' | 'start' | 'work' | 'admin';

const GRANTS: Record<Role, readonly Permission[]> = {
  viewer: ['read'],
  approver: ['read', 'answer'],
  worker: ['read', 'start', 'work'],
  admin: ['read', 'answer', 'start', 'work', 'admin'],
};

export type Actor = {
  role: Role;
  /** One of the config's `users`. Only they count for a question's `only` and `quorum`. */
  user?: string;
  /** For the history, in place of the user's name. With neither, the request's own `by` stands. */
  by?: string;
};

export type Users = Record<string, { role: Role; token?: string; login?: string }>;

/** Whoever has STEPLEDGER_TOKEN, reaches a daemon that needs no token, or calls the library. */
export const OWNER: Actor = { role: 'admin' };

export const may = ({ role }: Actor, permission: Permission): boolean => GRANTS[role].includes(permission);

export const signatureOf = ({ by, user }: Actor): string | undefined => by ?? user;

/** For a login that a tracker's `from` lists. That lets it give any command, unless it is a viewer's or a worker's. */
export function actorOfLogin(users: Users | undefined, login: string): Actor {
  const [user, found] =
    Object.entries(users ?? {}).find(([, each]) => each.login?.toLowerCase() === login.toLowerCase()) ?? [];
  return { role: found && !may(found, 'answer') ? found.role : 'admin', user, by: login };
}
