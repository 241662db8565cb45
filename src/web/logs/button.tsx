import { Icon } from '../parts/icon.tsx';
import { lazy } from '../parts/lazy.tsx';
import { useSession } from '../session.ts';

const LogDialog = lazy(() => import('./log.tsx').then((part) => part.LogDialog));

/** Opens a step's log: at its end, where a failure's stack is, or at the failure of the time `at`. */
export function LogButton({ failed, ...log }: { id: string; step: string; at?: string; failed?: boolean }) {
  const { words, setDialog } = useSession();
  return (
    <button type="button" class="link log-link" onClick={() => setDialog(<LogDialog {...log} />)}>
      <Icon name="list" /> {failed ? words.logs.stack : words.logs.title}
    </button>
  );
}
