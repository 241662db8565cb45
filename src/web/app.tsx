// Makes the session that every view shares, and keeps its link to the daemon.
import type { ComponentChild } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { Client } from './api/client.ts';
import { WithDefinitions } from './api/definitions.tsx';
import { Feed, type Link } from './api/feed.ts';
import { forgetDrafts, recall, remember, useRemembered } from './remembered.ts';
import { SessionContext } from './session.ts';
import { Shell, TopBar } from './shell.tsx';
import { Token } from './views/token.tsx';
import { en } from './words/en.ts';
import { formatsFor } from './words/formats.ts';
import { zh } from './words/zh.ts';

const ANNOUNCED_FOR = 4000;

/** A hidden tab gives up its stream, or six tabs would hold every connection that the browser allows. */
function useLink(feed: Feed, wanted: boolean): Link {
  const [link, setLink] = useState<Link>('connecting');
  useEffect(() => {
    if (!wanted) return;
    let stop = new AbortController();
    function follow(): void {
      stop.abort();
      stop = new AbortController();
      if (!document.hidden) void feed.follow(stop.signal, setLink);
    }
    setLink('connecting');
    follow();
    document.addEventListener('visibilitychange', follow);
    return () => {
      stop.abort();
      document.removeEventListener('visibilitychange', follow);
    };
  }, [feed, wanted]);
  return link;
}

export function App() {
  const [chosen, setLanguage] = useRemembered('language');
  const language = chosen ?? navigator.languages.find((tag) => /^(en|zh)\b/.test(tag));
  const words = language?.startsWith('zh') ? zh : en;
  const formats = useMemo(() => formatsFor(words), [words]);
  useLayoutEffect(() => {
    document.documentElement.lang = words === zh ? 'zh-Hans' : 'en';
  }, [words]);

  // An object, so that giving the same token again is a new try.
  const [access, setAccess] = useState(() => ({ token: recall('token') }));
  const [refused, setRefused] = useState<typeof access>();
  const client = useMemo(() => new Client(access.token, () => setRefused(access)), [access]);
  client.words = words;
  const feed = useMemo(() => new Feed(client), [client]);
  const locked = refused === access;
  const link = useLink(feed, !locked);
  function setToken(token?: string): void {
    remember('token', token);
    setAccess({ token });
  }

  const [dialog, setDialog] = useState<ComponentChild>(null);
  function signOut(): void {
    forgetDrafts();
    setDialog(null);
    setToken();
  }
  const [announced, setAnnounced] = useState<{ text: string }>();
  useEffect(() => {
    const timer = setTimeout(() => setAnnounced(undefined), ANNOUNCED_FOR);
    return () => clearTimeout(timer);
  }, [announced]);

  const session = useMemo(
    () => ({ client, feed, link, words, formats, setDialog, announce: (text: string) => setAnnounced({ text }) }),
    [client, feed, link, words, formats],
  );
  return (
    <SessionContext.Provider value={session}>
      {locked ? (
        <>
          <TopBar onLanguage={setLanguage} />
          <main class="column">
            <Token wrong={access.token !== undefined} onToken={setToken} />
          </main>
        </>
      ) : (
        <WithDefinitions>
          <Shell onLanguage={setLanguage} onForget={signOut} />
          {dialog}
        </WithDefinitions>
      )}
      <div class="toast" role="status">
        {announced && <p>{announced.text}</p>}
      </div>
    </SessionContext.Provider>
  );
}
