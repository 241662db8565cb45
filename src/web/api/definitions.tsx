// What the page knows of the daemon: its health, who is asking, and what forms are made from. It is loaded ahead, so
// that a dialog opens with its fields there to take the focus.
import { type ComponentChildren, createContext } from 'preact';
import { useContext, useRef } from 'preact/hooks';
import { useSession } from '../session.ts';
import type { OpenApi } from './operations.ts';
import type { HealthReply, TypePage, TypeView, Whoami } from './types.ts';
import { anyTask, type Loaded, useLoad } from './use-load.ts';

export interface Definitions {
  api: OpenApi;
  types: TypeView[];
}

const DefinitionsContext = createContext<Loaded<Definitions>>({});
const HealthContext = createContext<Loaded<HealthReply>>({});
const MeContext = createContext<Whoami | undefined>(undefined);

export const useDefinitions = (): Loaded<Definitions> => useContext(DefinitionsContext);
export const useHealth = (): Loaded<HealthReply> => useContext(HealthContext);
export const useMe = (): Whoami | undefined => useContext(MeContext);

/** Whether the reader's role may call a route, by its name in /openapi.json, such as `putSchedule`. */
export function useMay(): (operation: string) => boolean {
  const me = useMe();
  return (operation) => me?.may.includes(operation) === true;
}

/** A daemon that comes back or reloads may have other types and users. While it is gone, the old ones keep a form up. */
function useOfThisCode<Data>(reloadedAt: string | undefined, load: (signal: AbortSignal) => Promise<Data>) {
  const { feed } = useSession();
  const loadedAt = useRef(0);
  return useLoad(
    'code',
    (signal) => {
      loadedAt.current = feed.opened;
      return load(signal);
    },
    { when: () => loadedAt.current !== feed.opened, at: reloadedAt },
  );
}

export function WithDefinitions({ children }: { children: ComponentChildren }) {
  const { client } = useSession();
  const health = useLoad('health', (signal) => client.json<HealthReply>('GET', '/health', { signal, accept: 503 }), {
    ...anyTask,
    every: 5000,
  });
  const reloadedAt = health.data?.reload?.at;
  const me = useOfThisCode(reloadedAt, (signal) => client.get<Whoami>('/whoami', {}, signal));
  const definitions = useOfThisCode(reloadedAt, async (signal) => {
    const [api, { types }] = await Promise.all([
      client.get<OpenApi>('/openapi.json', {}, signal),
      client.get<TypePage>('/task-types', {}, signal),
    ]);
    return { api, types };
  });
  return (
    <HealthContext.Provider value={health}>
      <MeContext.Provider value={me.data}>
        <DefinitionsContext.Provider value={definitions}>{children}</DefinitionsContext.Provider>
      </MeContext.Provider>
    </HealthContext.Provider>
  );
}
