const NOT_A_KEY = /^(?:UTF|SHA|ISO|RFC|CVE|GPT|AES|RSA|TLS|HTTP|COVID|GB|IEEE|ES|X|WCAG|SOC|FY|GPL|BSD|CC|UTC|GMT)-/;
const TRACKED = /\/(?:issues?|pulls?|merge_requests|browse|tickets?)\/[\w-]*\d/;

/** The issue key and the link that an item is about. */
export function referencesIn(line: string, links: readonly string[] = []): { key?: string; url?: string } {
  const text = line.slice(0, 1000);
  const urls = [...links, ...(text.match(/https?:\/\/[\w./%?=&#+~:@-]*[\w/]/g) ?? [])];
  const url = urls.find((each) => TRACKED.test(each.slice(0, 500)));
  const words = text.replace(/https?:\/\/\S+/g, ' ');
  const named = words.match(/\b[A-Z][A-Z\d]{1,9}-\d{1,7}\b(?![-.]\d)/g)?.find((key) => !NOT_A_KEY.test(key));
  const numbered = /(?<![\w/&-])(?:(?:PR|MR|issue)|([\w-]{1,40}(?:\/[\w.-]{1,40})?))?#(\d{1,7})\b/i.exec(words);
  const key = named ?? (numbered ? `${numbered[1] ?? ''}#${numbered[2]}` : undefined);
  return { ...(key && { key }), ...(url && { url }) };
}
