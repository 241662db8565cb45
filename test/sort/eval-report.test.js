import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';

const script = fileURLToPath(new URL('../../bench/eval-report.mjs', import.meta.url));

function evaluate(labels, ...flags) {
  const folder = mkdtempSync(join(tmpdir(), 'stepledger-eval-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'a.md'), 'Present: Ana\n\nDone: the importer\n\nBlocked: the vendor');
  const entries = labels.map(([phrase, section, file = 'a.md', key]) => ({ file, phrase, section, key }));
  writeFileSync(join(folder, 'labels.json'), JSON.stringify(entries));
  return spawnSync(process.execPath, [script, folder, ...flags], { encoding: 'utf8' });
}

test('a folder that meets the bar passes, with a score for each section', () => {
  const { status, stdout } = evaluate([
    ['the importer', 'done'],
    ['the vendor', 'risks'],
    ['Present', 'noise'],
  ]);
  expect(stdout).toMatch(/risks +1\/1 +100\.0%/);
  expect(status).toBe(0);
});

test('below the bar it lists the misses and fails, and an unreadable file earns nothing', () => {
  const { status, stdout } = evaluate([
    ['the vendor', 'done'],
    ['hello', 'noise', 'missing.md'],
  ]);
  expect(stdout).toContain('"the vendor" is done, got risks');
  expect(stdout).toContain('"hello" is noise, got unreadable');
  expect(status).toBe(1);
});

test('one plan shown as done fails at any bar', () => {
  const { status, stdout } = evaluate([['the importer', 'next']], '--bar', '0', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ plansAsDone: 1, passed: false });
  expect(status).toBe(1);
});

test('a bad label is refused by its number', () => {
  expect(evaluate([['the importer', 'finished']])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Label 1'),
  });
});

test('it prints the share in a wrong section and of key facts on the page, and either fails it', () => {
  const wrong = evaluate(
    [
      ['the importer', 'done'],
      ['the vendor', 'noise'],
    ],
    '--bar',
    '0',
  );
  expect(wrong).toMatchObject({ status: 1, stdout: expect.stringMatching(/In a wrong section +1\/2/) });
  const offPage = evaluate(
    [
      ['the vendor', 'risks', 'a.md', true],
      ['Ana', 'done', 'a.md', true],
    ],
    '--bar',
    '0',
  );
  expect(offPage).toMatchObject({ status: 1, stdout: expect.stringMatching(/Key facts on the first page +1\/2/) });
});
