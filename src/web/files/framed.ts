// Readies delivered HTML for a frame. The frame's sandbox is what keeps it from running or acting on the API; this
// file makes it load nothing at all, and keeps its own pictures, styles and inner links working.

const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
/** `link` can open a connection that no policy governs, and a nested document could hold one. */
const DROPPED = 'script, noscript, link, base, meta[http-equiv], iframe, frame, object, embed, template';
const MOST_NEIGHBOURS = 40;
/** Never contacted: it only lets URL resolve a relative path. */
const ROOT = 'file:///out/';

export function dataUrlOf(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/** `read` gives another of the task's files, by its path below out/<id>/. */
export async function framed(html: string, path: string, read: (path: string) => Promise<Blob>): Promise<string> {
  // A parsed document is inert: it runs and fetches nothing.
  const page = new DOMParser().parseFromString(html, 'text/html');
  const base = ROOT + path.split('/').map(encodeURIComponent).join('/');

  async function embed(element: Element): Promise<void> {
    const target = new URL(element.getAttribute('src') ?? element.getAttribute('href') ?? '', base);
    if (!target.href.startsWith(ROOT)) return;
    const inner = decodeURIComponent(target.pathname.slice('/out/'.length));
    // An encoded slash hides a `..` from URL.
    if (inner.split('/').includes('..')) return;
    const blob = await read(inner);
    if (element.localName === 'img') return element.setAttribute('src', await dataUrlOf(blob));
    const style = page.createElement('style');
    style.textContent = (await blob.text()).replaceAll('</', '<\\/');
    element.replaceWith(style);
  }
  const neighbours = [...page.querySelectorAll('img[src]:not([src^="data:"]), link[rel="stylesheet"][href]')];
  await Promise.allSettled(neighbours.slice(0, MOST_NEIGHBOURS).map(embed));

  for (const element of page.querySelectorAll(DROPPED)) element.remove();
  for (const link of page.querySelectorAll('a, area')) {
    const href = link.getAttribute('href') ?? '';
    for (const name of ['href', 'xlink:href', 'target', 'ping']) link.removeAttribute(name);
    // A bare fragment would resolve against this page's address, and load the page into the frame.
    if (href.startsWith('#')) link.setAttribute('href', `about:srcdoc${href}`);
    else if (href) link.setAttribute('title', href);
  }
  const policy = Object.assign(page.createElement('meta'), { httpEquiv: 'Content-Security-Policy', content: POLICY });
  page.head.prepend(policy);
  return `<!doctype html>${page.documentElement.outerHTML}`;
}
