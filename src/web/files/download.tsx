import type { Failure } from '../api/client.ts';
import { Icon } from '../parts/icon.tsx';
import { useSession } from '../session.ts';
import { baseName, readFile, routeOf } from './read.ts';

/** A blob is typed as bytes, so that no browser ever renders it. */
export function saveAs(name: string, source: Blob | string): void {
  const href =
    typeof source === 'string' ? source : URL.createObjectURL(new Blob([source], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { download: name, href }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function Download({ folder, path }: { folder: string; path: string }) {
  const { client, words, announce } = useSession();
  const route = routeOf(folder, path);
  // A link cannot carry the token.
  const download = async (): Promise<void> =>
    saveAs(baseName(path), client.token ? (await readFile(client, route)).blob : `.${route}`);
  return (
    <button
      type="button"
      class="small"
      onClick={() => download().catch((error: Failure) => announce(error.problem?.detail ?? words.daemon.gone))}
    >
      <Icon name="download" /> {words.files.download}
    </button>
  );
}
