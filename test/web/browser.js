// Real Chromium against a real daemon. Every page is watched for errors and for requests to anywhere else.
import { accessSync, constants, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { makeHome } from '../support/home.js';
import { serve } from '../support/process.js';

const TASKS = readFileSync(new URL('tasks.mjs', import.meta.url), 'utf8');
/** The browser calls nothing outside, and could not if it tried: no name resolves. */
const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-domain-reliability',
  '--disable-sync',
  '--no-pings',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

const executablePath = ['chromium', 'chromium-browser']
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
  .find(isProgram);

/** A daemon with the types of tasks.mjs. `restart` brings it back at the same address, after a kill. */
export async function startDaemon({ files, ...options } = {}) {
  const home = makeHome({ 'tasks/page.mjs': TASKS, ...files });
  const daemon = await serve(home, options);
  const restart = (again = {}) => serve(home, { ...again, args: ['--port', new URL(daemon.url).port] });
  async function start(type, id, more) {
    expect(await daemon.post('/tasks', { type, id, ...more })).toMatchObject({ status: 201 });
  }
  return { ...daemon, home, restart, start };
}

/** `body` is given `open(daemon, hash, contextOptions)`, which resolves to a page. */
export function inBrowser(name, body) {
  if (!executablePath && process.env.CI) throw new Error('The tests of the page need chromium on the PATH');
  if (!executablePath) console.warn(`Skipping "${name}": there is no chromium on the PATH`);
  describe.skipIf(!executablePath)(name, () => {
    let browser;
    beforeAll(async () => {
      // Chromium refuses to start as root with its sandbox on.
      browser = await chromium.launch({ executablePath, args: QUIET, chromiumSandbox: process.getuid?.() !== 0 });
    });
    afterAll(() => browser?.close());

    body(async ({ url }, hash = '/', options = {}) => {
      const context = await browser.newContext({ locale: 'en-GB', timezoneId: 'UTC', ...options });
      const page = await context.newPage();
      const faults = [];
      page.on('pageerror', (error) => faults.push(error.stack));
      page.on('request', (request) => {
        const own = request.url().startsWith(`${url}/`) || /^(data|blob):/.test(request.url());
        // What a frame tries is its own test's business.
        if (!own && request.frame() === page.mainFrame()) faults.push(`It asked for ${request.url()}`);
      });
      onTestFinished(async () => {
        await context.close();
        expect(faults).toEqual([]);
      });
      await page.goto(`${url}/#${hash}`);
      return page;
    });
  });
}

export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const region = (page, name) => page.getByRole('region', { name, exact: true });
/** Waits until the locator's text has this in it. */
export const shows = (locator, text) =>
  expect.poll(async () => (await locator.allInnerTexts()).join('\n')).toContain(text);

/** Confirms the open dialog, and waits for the daemon to take it. */
export async function confirm(page, name = 'Confirm') {
  await button(page.getByRole('dialog'), name).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

const PHONE = { width: 360, height: 740 };

/** Runs in the page: what is serious to axe-core, and what has to be scrolled sideways. */
async function faultsOfPage() {
  const { violations } = await window.axe.run({ iframes: false, resultTypes: ['violations'] });
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`));
  const wide = [document.documentElement, ...document.querySelectorAll('dialog[open]')]
    .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth)
    .map(({ localName, scrollWidth, clientWidth }) => `${localName} is ${scrollWidth}px wide in ${clientWidth}px`);
  return [...serious, ...wide];
}

/**
 * Checks what is shown now, an open dialog too, in both languages, at the page's own width and at a phone's, and then
 * leaves it as it was. With SCREENSHOTS set to a folder, it saves the four pictures there under `name`.
 */
export async function expectUsable(page, name) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const [own, html] = [page.viewportSize(), page.locator('html')];
  const faults = [];
  for (const [size, viewport] of Object.entries({ phone: PHONE, own })) {
    await page.setViewportSize(viewport);
    for (let turn = 0; turn < 2; turn++) {
      const language = await html.getAttribute('lang');
      faults.push(...(await page.evaluate(faultsOfPage)).map((fault) => `${language}, ${size} width: ${fault}`));
      if (process.env.SCREENSHOTS) {
        const fullPage = (await page.locator('dialog[open]').count()) === 0;
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${language}-${size}.png`), fullPage });
      }
      // Not a pointer's click, which an open dialog would take.
      await page.locator('.settings > button[lang]').dispatchEvent('click', { bubbles: false });
      await expect.poll(() => html.getAttribute('lang')).not.toBe(language);
    }
  }
  expect(faults, name).toEqual([]);
}

/** Presses Tab until the locator has the focus, which shows that a keyboard can reach it. */
export async function tabTo(locator) {
  await locator.waitFor();
  const target = await locator.elementHandle();
  for (let presses = 0; presses < 150; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await locator.page().keyboard.press('Tab');
  }
  throw new Error(`Tab never reaches ${locator}`);
}

/** Works a button or a link with the keyboard alone. */
export async function press(locator) {
  await tabTo(locator);
  await locator.page().keyboard.press('Enter');
}
