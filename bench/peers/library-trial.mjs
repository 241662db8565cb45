// One library doing one thing, in a process of its own. It sends its figures to run.mjs, which then kills it.
// Each module in engines/ exports `open({ dir, url, sizes, step })`, which gives
// `{ run(id, steps), resume(id, steps), close() }`. A run calls `step(index)` once for each durable step.
import { setTimeout as sleep } from 'node:timers/promises';
import { KILLED_IN, rates, resumed, SHORT, sizesOf } from './workload.mjs';

const { scenario, engine, work, forked, ...place } = JSON.parse(process.argv[2]);
const { open } = await import(`./engines/${engine}.mjs`);

function report(figures) {
  process.send(figures);
  return new Promise(() => {});
}

async function speed() {
  let ran = 0;
  const step = (index) => {
    ran++;
    return index;
  };
  const contender = await open({ ...place, sizes: sizesOf(work), step });
  const figures = await rates(work, contender.run);
  await contender.close();
  const due = Object.values(work).reduce((sum, [tasks, steps]) => sum + tasks * steps, 0);
  await report(ran === due ? figures : { error: `It ran ${ran} steps, not ${due}` });
}

/** Measures idle memory, and leaves a task to be killed in mid-step. */
async function crash() {
  let memory;
  const step = (index) => (index === KILLED_IN ? report({ memory }) : index);
  const contender = await open({ ...place, sizes: [SHORT], step });
  await sleep(1000);
  memory = process.memoryUsage.rss() / 2 ** 20;
  await contender.run('killed', SHORT);
}

async function resume() {
  const step = (index) => report(resumed(index, Date.now() - forked));
  await (await open({ ...place, sizes: [SHORT], step })).resume('killed', SHORT);
}

// Also keeps the process alive.
process.on('disconnect', () => process.kill(-process.pid, 'SIGKILL'));
await { speed, crash, resume }[scenario]();
