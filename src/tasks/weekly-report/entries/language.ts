import type { Language, SortedFile } from './entry.ts';

/** Two Chinese characters count as a word. Chinese notes are full of English terms, so a line with any is Chinese. */
export function countWords(texts: Iterable<string>): Record<Language, number> {
  const words = { en: 0, zh: 0 };
  for (const text of texts) {
    const han = Math.ceil((text.match(/[\u4e00-\u9fff]/g)?.length ?? 0) / 2);
    const latin = text.replace(/https?:\S+/g, '').match(/[a-z]{2,}/gi)?.length ?? 0;
    words[han * 3 >= latin && han > 0 ? 'zh' : 'en'] += han + latin;
  }
  return words;
}

export function detectLanguage(text: string): Language {
  const { en, zh } = countWords(text.split('\n'));
  return zh > en ? 'zh' : 'en';
}

/** The language of most of the materials; English when they have no words. */
export function reportLanguage(files: readonly Pick<SortedFile, 'words'>[]): Language {
  return files.reduce((lead, { words }) => lead + words.zh - words.en, 0) > 0 ? 'zh' : 'en';
}
