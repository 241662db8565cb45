import type { FunctionComponent } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useSession } from '../session.ts';

/** A component whose code is fetched when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<FunctionComponent<Props>>): FunctionComponent<Props> {
  let Loaded: FunctionComponent<Props> | undefined;
  return (props) => {
    const { words } = useSession();
    const [failed, setFailed] = useState<boolean>();
    useEffect(() => {
      if (Loaded) return;
      const loading = load().then((component) => {
        Loaded = component;
      });
      loading.then(
        () => setFailed(false),
        () => setFailed(true),
      );
    }, []);
    if (Loaded) return <Loaded {...props} />;
    if (!failed) return <p class="loading">{words.loading}</p>;
    // A browser remembers a module that it could not fetch, so only a reload tries again.
    return (
      <p class="notice bad" role="alert">
        {words.daemon.broken}
        <button type="button" class="link" onClick={() => location.reload()}>
          {words.reloadPage}
        </button>
      </p>
    );
  };
}
