// What is round every view: the bar at the top, the daemon's state, and the foot.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useHealth, useMay, useMe } from './api/definitions.tsx';
import type { TaskPage, Whoami } from './api/types.ts';
import { anyTask, useLoad } from './api/use-load.ts';
import { Dialog } from './parts/dialog.tsx';
import { Icon } from './parts/icon.tsx';
import { hrefOf, usePlace } from './place.ts';
import { useRemembered } from './remembered.ts';
import { useSession } from './session.ts';
import { View } from './views/view.tsx';

const THEMES = ['auto', 'light', 'dark'] as const;
const MOST_COUNTED = 20;

function ThemeButton() {
  const { words } = useSession();
  const [stored, setTheme] = useRemembered('theme');
  const theme = THEMES.find((name) => name === stored) ?? 'auto';
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const next = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length];
  return (
    <button
      type="button"
      class="quiet"
      title={words.theme[theme]}
      aria-label={words.theme[theme]}
      onClick={() => setTheme(next)}
    >
      <Icon name={theme} />
    </button>
  );
}

function Account({ me: { name, role }, onForget }: { me: Whoami; onForget(): void }) {
  const { words, setDialog } = useSession();
  const { account } = words;
  return (
    <Dialog title={account.signedIn(name ?? '')}>
      <p>
        <span class="tag">{account.roles[role]}</span> {account.may[role]}
      </p>
      <div class="buttons end">
        <button type="button" onClick={() => setDialog(null)}>
          {words.close}
        </button>
        <button type="button" class="primary" onClick={onForget}>
          {account.signOut}
        </button>
      </div>
    </Dialog>
  );
}

interface TopBarProps {
  onLanguage(language: string): void;
  onForget?(): void;
  children?: ComponentChildren;
}

export function TopBar({ onLanguage, onForget, children }: TopBarProps) {
  const { words, setDialog } = useSession();
  const me = useMe();
  const [other, name] = words.locale === 'en' ? ['zh', '中文'] : ['en', 'English'];
  return (
    <header class="top">
      <div class="column">
        <a class="brand" href={hrefOf('/')}>
          <Icon name="steps" /> <span>stepledger</span>
        </a>
        {children}
        <div class="settings">
          <button type="button" class="quiet" lang={other} onClick={() => onLanguage(other)}>
            {name}
          </button>
          <ThemeButton />
          {me?.name && onForget && (
            <button
              type="button"
              class="quiet account"
              aria-label={words.account.signedIn(me.name)}
              onClick={() => setDialog(<Account me={me} onForget={onForget} />)}
            >
              <Icon name="person" /> <span class="one-line">{me.name}</span>
            </button>
          )}
        </div>
      </div>
    </header>
  );
}

function Navigation({ section = '' }: { section?: string }) {
  const { client, words, link } = useSession();
  const may = useMay();
  const { data } = useLoad(
    'count',
    (signal) => client.get<TaskPage>('/tasks', { attention: true, limit: MOST_COUNTED }, signal),
    anyTask,
  );
  const item = (to: string, label: ComponentChildren) => (
    <a href={hrefOf(`/${to}`)} aria-current={to === section ? 'page' : undefined}>
      {label}
    </a>
  );
  const count = data?.tasks.length ? (
    <span class="count warn">{`${data.tasks.length}${data.cursor ? '+' : ''}`}</span>
  ) : null;
  return (
    <>
      <nav class="tabs">
        {item('', [words.nav.needsYou, ' ', count])}
        {item('tasks', words.nav.tasks)}
        {item('materials', words.materials.title)}
        {item('schedules', words.nav.schedules)}
        {item('runners', words.runners.title)}
      </nav>
      <span class={`link-state ${link}`}>{words.link[link]}</span>
      {may('createTask') && (
        <a class="button primary start" href={hrefOf('/new')}>
          <Icon name="plus" /> <span>{words.nav.start}</span>
        </a>
      )}
    </>
  );
}

export function Shell({ onLanguage, onForget }: { onLanguage(language: string): void; onForget(): void }) {
  const { client, words, link, setDialog } = useSession();
  const place = usePlace();
  const main = useRef<HTMLElement>(null);
  const [health, me] = [useHealth().data, useMe()];

  // A task's tabs and a list's filters are one view. Another view starts at its top, for the keyboard too.
  const view = place.parts.slice(0, 2).join('/');
  const before = useRef(view);
  useLayoutEffect(() => {
    if (before.current === view) return;
    before.current = view;
    setDialog(null);
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [view, setDialog]);

  const alarm =
    link === 'gone'
      ? [words.daemon.gone, words.daemon.goneHint]
      : health?.status === 'degraded' && [words.daemon.degraded, health.fault];
  return (
    <>
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        {words.nav.skip}
      </button>
      <TopBar onLanguage={onLanguage} onForget={onForget}>
        <Navigation section={place.parts[0]} />
      </TopBar>
      {alarm && (
        <div class="alarm" role="alert">
          <p class="column">
            <b>{alarm[0]}</b> {alarm[1]}
          </p>
        </div>
      )}
      {!alarm && health?.reload?.error !== undefined && place.parts[0] !== 'runners' && (
        <div class="alarm mild" role="status">
          <p class="column">
            <b>{words.reload.failed}</b> {words.reload.oldCode} <a href={hrefOf('/runners')}>{words.reload.see}</a>
          </p>
        </div>
      )}
      <main class="column" ref={main} tabIndex={-1}>
        <View key={view} place={place} />
      </main>
      <footer class="column meta">
        <span>stepledger {health?.version}</span>
        {health?.concurrency !== undefined && (
          <span>{words.daemon.slots(health.working ?? 0, health.concurrency)}</span>
        )}
        {client.token && !me?.name && (
          <button type="button" class="link" onClick={onForget}>
            {words.token.forget}
          </button>
        )}
      </footer>
    </>
  );
}
