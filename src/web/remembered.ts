import { useState } from 'preact/hooks';

const PREFERENCES = ['language', 'theme', 'by'] as const;
/** The token and the drafts last as long as the tab. */
type Name = (typeof PREFERENCES)[number] | 'token' | `draft ${string}`;

const storageFor = (name: Name): Storage => (PREFERENCES.some((one) => one === name) ? localStorage : sessionStorage);

// A browser that is set to keep no site data throws on any use of storage.
export function recall(name: Name): string | undefined {
  try {
    return storageFor(name).getItem(`stepledger.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(name: Name, value: string | undefined): void {
  try {
    if (value === undefined) storageFor(name).removeItem(`stepledger.${name}`);
    else storageFor(name).setItem(`stepledger.${name}`, value);
  } catch {
    // It then holds until the page is reloaded.
  }
}

export function useRemembered(name: Name): [string | undefined, (value: string | undefined) => void] {
  const [value, setValue] = useState(() => recall(name));
  const set = (next: string | undefined): void => {
    remember(name, next);
    setValue(next);
  };
  return [value, set];
}

/**
 * What is typed in a form, kept through other views and a reload. The third item throws it away, and is there only while
 * there is a draft. `name` must not change while the form is shown.
 */
export function useDraft<Value>(name: string, blank: () => Value): [Value, (value: Value) => void, (() => void)?] {
  const [state, setState] = useState(() => {
    const kept = recall(`draft ${name}`);
    return kept === undefined ? { value: blank() } : { value: JSON.parse(kept) as Value, kept: true };
  });
  function set(value: Value): void {
    remember(`draft ${name}`, JSON.stringify(value));
    setState({ value, kept: true });
  }
  function discard(): void {
    remember(`draft ${name}`, undefined);
    setState({ value: blank() });
  }
  return [state.value, set, state.kept ? discard : undefined];
}

/** So that the next person to sign in here finds none. */
export function forgetDrafts(): void {
  try {
    for (const key of Object.keys(sessionStorage))
      if (key.startsWith('stepledger.draft ')) sessionStorage.removeItem(key);
  } catch {
    // Then none was stored.
  }
}
