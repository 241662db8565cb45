// What is typed into a form: its mistakes, dates, defaults and drafts.
import { expect, test } from 'vitest';
import { button, expectUsable, inBrowser, press, shows, startDaemon } from './browser.js';

const TRIP = `import { task, z } from 'stepledger';
export default task('trip', {
  input: z.object({
    day: z.iso.date().default('2030-05-01'),
    leaves: z.coerce.date().optional(),
    lands: z.iso.datetime({ precision: 3 }).optional(),
    boards: z.iso.datetime({ local: true }).optional(),
    wake: z.iso.time().optional(),
    stops: z.array(z.string().min(3)).default(['Oslo', 'Rome']),
    bags: z.array(z.object({ kilos: z.number().lt(30), owner: z.email().optional() })).default([{ kilos: 20 }]),
    seat: z.object({ row: z.int(), side: z.enum(['aisle', 'window']) }).default({ row: 7, side: 'window' }),
    pay: z.union([z.boolean(), z.object({ card: z.int() })]).optional(),
    extras: z.record(z.string(), z.number()).optional(),
    ticket: z.number().optional(),
  }),
}).step('echo', ({ input }) => input);
`;

inBrowser('typing into a form', (open) => {
  async function openTrip(options) {
    const daemon = await startDaemon({ files: { 'tasks/trip.mjs': TRIP } });
    const page = await open(daemon, '/new?type=trip', options);
    const field = (label) => page.getByLabel(new RegExp(`^${label}\\s*(required|必填)?$`)).locator('visible=true');
    async function start() {
      await press(button(page, 'Start the task'));
      await page.waitForURL(/#\/tasks\/./);
      return daemon.task(page.url().split('/').at(-1));
    }
    return { daemon, page, field, start };
  }
  /** What a screen reader says with the field. */
  const said = (box) =>
    box.evaluate((element) => document.getElementById(element.getAttribute('aria-describedby')).textContent);

  test('dates have pickers, defaults are shown, and a change to part of a default keeps the rest', async () => {
    const { page, field, start } = await openTrip({ timezoneId: 'Asia/Shanghai' });
    expect(await field('Stops').inputValue()).toBe('Oslo\nRome');
    expect([await field('Kilos').inputValue(), await field('Row').inputValue()]).toEqual(['20', '7']);
    expect(await said(field('Day'))).toContain('Default: 2030-05-01');
    const types = [];
    for (const label of ['Day', 'Leaves', 'Lands', 'Boards', 'Wake'])
      types.push(await field(label).getAttribute('type'));
    expect(types).toEqual(['date', 'datetime-local', 'datetime-local', 'datetime-local', 'time']);
    for (const label of ['Leaves', 'Lands', 'Boards']) await field(label).fill('2030-05-01T09:30');
    await field('Wake').fill('06:15');
    await field('Row').fill('12');
    await field('Stops').fill('');
    await press(page.getByText('Start later, deadline and tags'));
    await field('Start at').fill('2099-01-31T09:00');
    await field('Deadline').fill('2h');
    await field('Tags').fill('eu, 夜间 q2');
    await expectUsable(page, 'new-task');

    const task = await start();
    expect(task).toMatchObject({
      phase: 'waiting',
      startAt: '2099-01-31T01:00:00.000Z',
      deadline: '2099-01-31T03:00:00.000Z',
      tags: ['eu', '夜间', 'q2'],
    });
    expect(task.input).toEqual({
      day: '2030-05-01',
      leaves: '2030-05-01T01:30:00.000Z',
      lands: '2030-05-01T01:30:00.000Z',
      boards: '2030-05-01T09:30',
      wake: '06:15',
      stops: [],
      bags: [{ kilos: 20 }],
      seat: { row: 12, side: 'window' },
    });
    await page.getByRole('link', { name: 'Tasks', exact: true }).click();
    await shows(page.locator('.task-row'), 'starts in');
  });

  test('each mistake is beside its field, at any depth, in the words of the form', async () => {
    const { daemon, page, field } = await openTrip();
    const submit = () => press(button(page, 'Start the task'));
    await button(page, 'Add').click();
    await field('Row').fill('1.5');
    await field('Ticket').fill('9007199254740993');
    await submit();
    await shows(page.getByRole('alert'), 'Check: Bags 2 › Kilos, Seat › Row, Ticket');
    expect(await said(field('Kilos').last())).toBe('This is required');
    expect(await said(field('Row'))).toBe('It must be a whole number');
    expect(await said(field('Ticket'))).toContain('too large to be kept exactly');
    expect(
      await field('Kilos')
        .last()
        .evaluate((box) => box === document.activeElement),
    ).toBe(true);

    await page.keyboard.type('31');
    await expect.poll(() => said(field('Kilos').last())).toBe('');
    await field('Row').fill('1');
    await field('Ticket').fill('');
    await field('Owner').first().fill('ada');
    await field('Stops').fill('Oslo\nLA');
    await field('Extras').fill('{"meal":"yes"}');
    await field('Pay').selectOption('Details');
    await field('Card').fill('10000000000000000');
    await submit();
    await shows(page.getByRole('alert'), 'Check: Stops, Bags 1 › Owner, Bags 2 › Kilos, Pay › Card, Extras');
    expect(await page.locator('.mistake').allInnerTexts()).toEqual([
      'LA It must have at least 3 characters',
      'This is not an email address',
      'It must be below 30',
      'It must be at most 9007199254740991',
      'meal It must be of the kind "number"',
    ]);
    await expectUsable(page, 'mistakes');
    await button(page, '中文').click();
    await expect.poll(() => said(field('Kilos').last())).toBe('必须小于 30');
    expect((await daemon.get('/tasks')).body.tasks).toEqual([]);
  });

  test('a mistake in a closed part of the form opens it', async () => {
    const { page, field } = await openTrip();
    await page.getByText('Start later').click();
    await field('Deadline').fill('soon');
    await page.getByText('Start later').click();
    await button(page, 'Start the task').click();
    await expect.poll(() => said(field('Deadline'))).toContain('is not a duration');
  });

  test('what was typed is kept through another type, another view and a reload, until it is sent', async () => {
    const { daemon, page, field, start } = await openTrip();
    await field('Leaves').fill('2030-05-01T09:30');
    await field('Extras').fill('{"half');
    await field('Ticket').fill('9007199254740993');
    await page.getByRole('radio', { name: 'shapes' }).check();
    await button(page, 'Add').first().click();
    await field('Targets 1').selectOption('cloud');
    await page.getByRole('link', { name: 'Schedules' }).click();
    await page.getByRole('link', { name: 'New task' }).click();
    await field('Bucket').waitFor();
    await page.reload();
    await page.getByRole('radio', { name: 'trip' }).check();
    const typed = () => Promise.all(['Leaves', 'Extras', 'Ticket'].map((label) => field(label).inputValue()));
    expect(await typed()).toEqual(['2030-05-01T09:30', '{"half', '9007199254740993']);
    await button(page, 'Start the task').click();
    await shows(page.getByRole('alert'), 'Check: Extras, Ticket');

    await press(button(page, 'Start over'));
    await page.getByRole('radio', { name: 'trip' }).check();
    expect(await typed()).toEqual(['', '', '']);
    await page.goto(`${daemon.url}/#/new?type=trip&input=${encodeURIComponent('{"ticket":5}')}`);
    await expect.poll(typed).toEqual(['', '', '5']);
    expect((await start()).input.ticket).toBe(5);
    await page.goBack();
    await page.getByRole('radio', { name: 'trip' }).check();
    expect(await typed()).toEqual(['', '', '']);
  });
});
