import { readFileSync } from 'node:fs';
import { startDaemon } from './browser.js';

const TASKS = readFileSync(new URL('one-task.mjs', import.meta.url), 'utf8');

/** A daemon that also has the types of one-task.mjs. */
export const startWithTasks = ({ config = {}, ...options } = {}) =>
  startDaemon({ files: { 'tasks/one-task.mjs': TASKS, 'stepledger.config.json': config }, ...options });

export const tab = (page, name) => page.getByRole('main').getByRole('link', { name, exact: true });
export const dialog = (page) => page.getByRole('dialog');

/** Opens a menu, and presses the entry whose name begins so. */
export async function choose(within, menu, entry) {
  await within.locator('summary', { hasText: menu }).first().click();
  await within
    .locator('.menu[open]')
    .getByRole('button', { name: new RegExp(`^${entry}`) })
    .click();
}
