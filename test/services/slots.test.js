import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planSlots } from '../../src/schedules/catch-up.ts';
import { patternFault, runId, slotsOf } from '../../src/schedules/cron.ts';

const at = Date.parse;
const next = (pattern, zone, count, from) =>
  slotsOf(pattern, zone)
    .next(count, at(from))
    .map((slot) => new Date(slot).toISOString().slice(5, 16));

test('fixed times run once each over a change of daylight saving, and intervals keep their distance', () => {
  const zone = 'America/New_York';
  expect(next('30 2,14 * * *', zone, 2, '2027-03-14T00:00Z')).toEqual(['03-14T07:00', '03-14T18:30']);
  expect(next('30 1,14 * * *', zone, 2, '2026-11-01T00:00Z')).toEqual(['11-01T05:30', '11-01T19:30']);
  expect(next('30 * * * *', zone, 3, '2026-11-01T05:00Z')).toEqual(['11-01T05:30', '11-01T06:30', '11-01T07:30']);
});

test('slots are the same read forwards, backwards, or from any moment between two', () => {
  const patterns = fc.constantFrom('30 2 * * *', '30 1 * * *', '*/20 * * * *', '0,30 1-3 * * *', '*/7 59 * * * *');
  const changes = fc.constantFrom(
    ['America/New_York', '2027-03-14T07:00Z'],
    ['America/New_York', '2026-11-01T06:00Z'],
    ['Europe/Berlin', '2026-10-25T01:00Z'],
    ['Australia/Lord_Howe', '2026-10-03T15:30Z'],
  );
  const offsets = fc.integer({ min: -7_200_000, max: 7_200_000 });
  fc.assert(
    fc.property(patterns, changes, offsets, (pattern, [zone, change], offset) => {
      const slots = slotsOf(pattern, zone);
      const now = at(change) + offset;
      const past = slots.last(4, now);
      expect(slots.next(4, past[0])).toEqual([...past.slice(1), slots.after(now)]);
      expect(slots.last(1, past[3])).toEqual([past[3]]);
      expect(past[3] <= now && now < slots.after(now)).toBe(true);
    }),
  );
});

test.each([
  '',
  '* * * *',
  '* * * * * * *',
  '61 * * * *',
  '0 0 30 2 *',
  '2030-01-01T00:00:00',
  '@reboot',
  '*/0 * * * *',
])('%j is refused as a pattern', (pattern) => expect(patternFault(pattern)).toContain(JSON.stringify(pattern)));

test.each(['0 9 * * MON-FRI', '*/5 * * * * *', '0/15 * * * *', '0 0 29 2 *', '0 0 L * *', '@daily'])(
  '%j is a pattern',
  (pattern) => expect(patternFault(pattern)).toBeUndefined(),
);

test("a run's id is its slot", () => {
  expect(runId('weekly', at('2026-10-30T09:07:00Z'))).toBe('weekly-20261030T090700Z');
});

test('a year of one-second slots is settled without visiting them all, and the last 100 are caught up', () => {
  const now = at('2027-01-01T00:00:00Z');
  const slots = slotsOf('* * * * * *', 'UTC');
  let visits = 0;
  const counted = { ...slots, after: (time) => ++visits && slots.after(time) };
  const situation = { now, cursor: at('2026-01-01T00:00:00Z'), since: now + 1, waiting: 0, active: [] };
  const plan = planSlots(counted, { catchUp: 'all', overlap: 'skip' }, situation);
  expect(plan.start).toEqual(Array.from({ length: 100 }, (_, n) => now - (99 - n) * 1000));
  expect(plan.gaps).toMatchObject([{ outcome: 'missed', through: now - 100_000, count: 1000, more: true }]);
  expect(visits).toBeLessThan(1100);
});
