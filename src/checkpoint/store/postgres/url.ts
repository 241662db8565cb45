const FORM = 'postgres://user:password@host:5432/database';

/** Undefined for what is not a PostgreSQL URL. A socket's URL may have no host, which `URL` alone refuses. */
function parse(url: string): URL | undefined {
  const parsed = [url, url.replace('@/', '@localhost/')].find((each) => URL.canParse(each));
  if (!parsed || !/^postgres(ql)?:\/\//i.test(parsed)) return undefined;
  const found = new URL(parsed);
  // An unescaped / ? or # in a password ends the host early, and leaves the rest of the password in what follows.
  const spilled = found.hash || found.pathname.includes('@') || (!found.username && found.search.includes('@'));
  return spilled && !found.searchParams.has('user') ? undefined : found;
}

/** Says which database it is, and nothing more: the query is dropped too, as it may hold a password or a key. */
export function hidePassword(url: string): string {
  const found = parse(url);
  if (!found) return '(an unreadable database URL)';
  return `${found.protocol}//${found.username && `${found.username}@`}${found.host}${found.pathname}`;
}

/** The error leaves the URL out, since in a malformed one the password cannot be told from the rest. */
export function checkUrl(url: string): void {
  if (parse(url)) return;
  throw new Error(`The database URL is not of the form ${FORM}. In a password, write / ? # as %2F %3F %23.`);
}
