// The provider for each kind of model, with the config's `headers` and `body` in every request.
import type { LanguageModel } from 'ai';
import type { Target } from './target.ts';

const isObject = (value: unknown): value is Record<string, unknown> => value?.constructor === Object;

/** A JSON merge patch: objects merge, null removes, and anything else replaces. */
function merge(base: unknown, patch: unknown): unknown {
  if (!isObject(patch)) return patch ?? undefined;
  const old = isObject(base) ? base : {};
  return { ...old, ...Object.fromEntries(Object.entries(patch).map(([key, value]) => [key, merge(old[key], value)])) };
}

export async function connect({ settings, quirks }: Target, send: typeof globalThis.fetch): Promise<LanguageModel> {
  const { kind, url, model, body } = settings;
  const { origin, pathname, search } = new URL(url);
  const path = pathname.replace(/\/+$/, '').replace(/\/(chat\/completions|messages|responses)$/, '');
  const fetch: typeof send = (address, init) => {
    const headers = new Headers(init?.headers);
    for (const [name, value] of Object.entries(settings.headers ?? {})) headers.set(name, value);
    const query = String(address).includes('?') ? search.replace('?', '&') : search;
    const patched = body ? JSON.stringify(merge(JSON.parse(String(init?.body)), body)) : init?.body;
    return send(`${address}${query}`, { ...init, headers: [...headers], body: patched });
  };
  // With no key given, a provider would send the one in its usual variable to whatever address is configured.
  const apiKey = settings.apiKey ?? '';
  const at = (usual: string) => ({ baseURL: origin + (path || usual), apiKey, fetch });

  switch (kind) {
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(at('/v1'))(model);
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(at('/v1')).responses(model);
    case 'google':
      return (await import('@ai-sdk/google')).createGoogleGenerativeAI(at('/v1beta'))(model);
    case 'openai-compatible':
      return (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({
        ...at(''),
        // It returns Gemini's signatures only from under this name, and files them under whichever it is given.
        name: 'google',
        includeUsage: true,
        transformRequestBody: ({ max_tokens, ...rest }) => ({
          ...rest,
          [quirks.has('completion-tokens') ? 'max_completion_tokens' : 'max_tokens']: max_tokens,
        }),
      })(model);
  }
}
