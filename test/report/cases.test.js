// Each folder of cases/ is a week's materials and, in expect.json, what the report must make of them:
// `has` and `lacks` are [phrase, section], `page` are phrases of the first page, and `says` texts of one line.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { firstPageOf, reportOf } from './offline.js';

const CASES = fileURLToPath(new URL('cases', import.meta.url));
const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

test.each(readdirSync(CASES))('%s', async (name) => {
  const {
    input,
    timezone,
    why,
    has = [],
    lacks = [],
    page = [],
    says,
  } = JSON.parse(readFileSync(join(CASES, name, 'expect.json')));
  const folder = join(CASES, name, 'materials');
  const files = readdirSync(folder, { recursive: true }).filter((file) => statSync(join(folder, file)).isFile());
  const { json, md } = await reportOf(
    Object.fromEntries(files.map((file) => [file, readFileSync(join(folder, file))])),
    { ...input, timezone },
  );
  const holds = ([phrase, section]) =>
    json.items.some((item) => [item.section, '*'].includes(section) && plain(item.text).includes(plain(phrase)));
  const faults = {
    missing: has.filter((each) => !holds(each)),
    unwanted: lacks.filter(holds),
    offPage: page.filter((phrase) => !plain(firstPageOf(md)).includes(plain(phrase))),
    unsaid:
      says &&
      !md
        .toLowerCase()
        .split('\n')
        .some((line) => says.every((text) => line.includes(text.toLowerCase())))
        ? says
        : [],
  };
  expect(faults, `${why}\n${md}`).toEqual({ missing: [], unwanted: [], offPage: [], unsaid: [] });
});
