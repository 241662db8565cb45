import type { Dispatcher } from 'undici';
import { Fatal } from './errors.ts';

const DIRECT = ['localhost', '127.0.0.1', '[::1]'];

/** Fresh connections to `url`, obeying HTTP_PROXY, HTTPS_PROXY and NO_PROXY, which Node ignores. Destroy it after use. */
export async function dispatcherFor(url: string | URL): Promise<Dispatcher> {
  const { Agent, EnvHttpProxyAgent } = await import('undici');
  // Callers keep their own time limits.
  const options = { headersTimeout: 0, bodyTimeout: 0 };
  if (DIRECT.includes(new URL(url).hostname)) return new Agent(options);
  try {
    // Proxies commonly refuse a tunnel to any port but 443, so plain HTTP is forwarded instead.
    return new EnvHttpProxyAgent({ ...options, proxyTunnel: false });
  } catch {
    // Without the cause, which holds the proxy's password.
    throw new Fatal('HTTP_PROXY or HTTPS_PROXY is not an address such as http://proxy:3128. Correct it, and restart.');
  }
}
