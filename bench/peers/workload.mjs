// What every contender is given, and how its speed is taken.

export const AT_A_TIME = 50;
/** The steps of a short task. The one that is killed is such a task, and is in step `KILLED_IN`. */
export const SHORT = 20;
export const KILLED_IN = 10;

/** `[tasks, steps]` for each figure. */
export const WORK = {
  full: { warm: [AT_A_TIME, SHORT], one: [1, 1000], many: [200, SHORT], long: [1, 10_000] },
  smoke: { warm: [1, SHORT], one: [1, 30], many: [3, SHORT], long: [1, 60] },
};

export const sizesOf = (work) => [...new Set(Object.values(work).map(([, steps]) => steps))];

/** Steps a second for each figure. `run(id, steps)` resolves when that task has finished. */
export async function rates(work, run) {
  // Imported here, so that it is no part of a library's time to resume.
  const { inParallel, timed } = await import('../rig/daemon.mjs');
  const figures = {};
  for (const [name, [tasks, steps]] of Object.entries(work)) {
    const seconds = await timed(() => inParallel(tasks, AT_A_TIME, (index) => run(`${name}-${index}`, steps)));
    if (name !== 'warm') figures[name] = (tasks * steps) / seconds;
  }
  return figures;
}

export const resumed = (index, ms) =>
  index === KILLED_IN ? { resume: ms } : { error: `It resumed at step ${index}, not ${KILLED_IN}` };
