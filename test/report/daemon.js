import { onTestFinished } from 'vitest';
import { createDaemon } from '../../dist/bundle/index.js';
import { fakeClock } from '../support/fake-clock.js';
import { makeHome } from '../support/home.js';
import { client } from '../support/process.js';

const quiet = { debug() {}, info() {}, warn() {}, error() {}, child: () => quiet };

export const inMaterials = (files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`materials/${name}`, content]));

/** A daemon in this process, on a home with these materials. With `now`, its clock stands at that time. */
export async function startReports(materials, { config, now } = {}) {
  const home = makeHome({ 'materials/.keep': '', ...inMaterials(materials), 'stepledger.config.json': config ?? {} });
  const clock = now && fakeClock(now);
  const daemon = await createDaemon({ home: home.dir, port: 0, log: quiet, ...(clock && { clock }) });
  onTestFinished(() => daemon.stop());
  const api = client(daemon.url);
  const start = (id, input = {}) => api.post('/tasks', { type: 'weekly-report', id, input });
  let made = 0;
  return {
    ...api,
    home,
    clock,
    engine: daemon.engine,
    start,
    /** Runs a report to its end, and gives its task and its three files. */
    async report(input) {
      const id = `report-${++made}`;
      const { status, text } = await start(id, input);
      if (status !== 201) throw new Error(text);
      return { task: await api.until(id, { phase: 'done' }), ...outputOf(home, id) };
    },
  };
}

export function outputOf(home, id) {
  const [md, html, json] = ['md', 'html', 'json'].map((ending) => home.read(`out/${id}/report.${ending}`));
  return { md, html, json: JSON.parse(json) };
}

/** Each item as `section: text`. */
export const listed = ({ items }) => items.map(({ section, text }) => `${section}: ${text}`);

/** How many times each step has finished. */
export async function timesDone(api, id) {
  const times = {};
  for (const { kind, step } of (await api.get(`/tasks/${id}/history?limit=500`)).body.history) {
    if (kind === 'done' && step) times[step] = (times[step] ?? 0) + 1;
  }
  return times;
}
