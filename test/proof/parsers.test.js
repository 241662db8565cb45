import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from '../../src/base/duration.ts';
import { durationSchema } from '../../src/base/duration-schema.ts';
import { Damaged } from '../../src/base/errors.ts';
import { sealedLine } from '../../src/checkpoint/store/checksum.ts';
import { readJournal, START } from '../../src/checkpoint/store/file/journal.ts';
import { ledgerText, readLedgerFile } from '../../src/checkpoint/store/file/ledger-file.ts';
import { done, first, snapshot } from '../store/samples.js';
import { holds } from './properties.js';

const diskWith = (bytes) => ({ readSync: () => Buffer.from(bytes), stat: () => undefined });
const anyText = fc.string({
  unit: fc.oneof(fc.string({ unit: 'binary', maxLength: 1 }), fc.constantFrom('\n', '"', '\ud83d', '\0')),
});

const journals = fc
  .array(fc.oneof(anyText, fc.jsonValue({ maxDepth: 2 })), { maxLength: 5 })
  .map((results) => [first('a'), ...results.map((result, n) => done(n + 2, JSON.parse(JSON.stringify(result))))]);
const bytesOf = (commits) => Buffer.from(commits.map(sealedLine).join(''));

/** The commits, or the Damaged error. Any other error fails the test. */
function outcome(bytes, known = START) {
  try {
    return Array.from(readJournal(diskWith(bytes), '/state/a', 'a', known).commits, ([commit]) => commit);
  } catch (error) {
    if (!(error instanceof Damaged)) throw error;
    expect(error.message).toContain('/state/a');
    return error;
  }
}

test('a journal cut off anywhere gives exactly its whole lines', () =>
  holds(journals, fc.nat(), (commits, at) => {
    const bytes = bytesOf(commits);
    const cut = bytes.subarray(0, bytes.length - (at % bytes.length));
    const whole = cut.filter((byte) => byte === 10).length;
    expect(outcome(cut)).toEqual(whole ? commits.slice(0, whole) : expect.any(Damaged));
  }));

test('no changed byte of a committed journal goes unnoticed', () =>
  holds(journals, fc.nat(), fc.integer({ min: 1, max: 255 }), (commits, at, flip) => {
    const bytes = bytesOf(commits);
    bytes[at % bytes.length] ^= flip;
    expect(outcome(bytes, { seq: commits.length, size: bytes.length, files: 0, intent: true })).toBeInstanceOf(Damaged);
  }));

test('random bytes are a damaged journal', () =>
  holds(fc.uint8Array(), (bytes) => {
    expect(outcome(bytes)).toBeInstanceOf(Damaged);
  }));

test('a line of the wrong shape is damage, even with a right checksum', () => {
  const record = fc.oneof(
    fc.jsonValue(),
    fc.record({ t: fc.constant('done'), resultFile: fc.jsonValue().filter(Boolean) }),
  );
  const records = fc.oneof(fc.string(), fc.constant(null), fc.array(record, { minLength: 1 }));
  return holds(records, (given) => {
    expect(outcome(bytesOf([first('a'), { ...done(2), records: given }]))).toBeInstanceOf(Damaged);
  });
});

test('a ledger reads back whatever its text holds, and never once a byte is changed', () =>
  holds(anyText, fc.nat(), fc.integer({ min: 1, max: 255 }), (text, at, flip) => {
    const tricky = `${text}\n  "done": [\n  ]`;
    const written = snapshot('a', { goal: tricky, done: [{ step: tricky, at: text, evidence: [] }], next: text });
    const bytes = Buffer.from(ledgerText(written));
    const file = readLedgerFile(diskWith(bytes), '/');
    expect(file.snapshot()).toEqual(written);
    expect(file.head.summary).toEqual({ ...written.ledger, done: undefined, pending: undefined });
    bytes[at % bytes.length] ^= flip;
    expect(readLedgerFile(diskWith(bytes), '/').state).not.toBe('valid');
  }));

const UNITS = { w: 604_800_000, d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

test('a duration is the sum of its parts', () =>
  holds(
    fc.array(fc.tuple(fc.nat(500), fc.constantFrom(...Object.keys(UNITS))), { minLength: 1, maxLength: 6 }),
    (parts) => {
      expect(parseDuration(parts.flat().join(''))).toBe(
        parts.reduce((sum, [count, unit]) => sum + count * UNITS[unit], 0),
      );
    },
  ));

test('any text is a duration or is refused with an example, and the schema agrees', () =>
  holds(fc.oneof(anyText, fc.string({ unit: fc.constantFrom(...'0199.-e msdhw') })), (text) => {
    if (durationSchema.safeParse(text).success) expect(Number.isSafeInteger(parseDuration(text))).toBe(true);
    else expect(() => parseDuration(text)).toThrow(/is not a duration.*1h30m/s);
  }));

test('a formatted duration reads back, short by less than its smaller unit', () =>
  holds(fc.nat(2 ** 31 - 1), (ms) => {
    const lost = ms - parseDuration(formatDuration(ms));
    expect(lost).toBeGreaterThanOrEqual(0);
    expect(lost).toBeLessThan(ms >= UNITS.d ? UNITS.h : ms >= UNITS.h ? UNITS.m : UNITS.s);
  }));

test.each(['1', '1.', '9h', ' '])('a megabyte of %j is refused in a short message', (unit) => {
  expect(() => parseDuration(unit.repeat(1_000_000))).toThrow(/^.{1,200}$/);
});
