// The whole daemon, HTTP server included, with every setting at its default. It logs, too.
import { createDaemon, task } from '../../../dist/bundle/index.js';

export async function open({ dir, url, lease, sizes, step }) {
  const tasks = sizes.map((steps) => {
    let chain = task(`steps-${steps}`);
    for (let index = 0; index < steps; index++) chain = chain.step(`s${index}`, () => step(index));
    return chain;
  });
  const daemon = await createDaemon({ home: dir, port: 0, databaseUrl: url, lease, tasks });
  return {
    async run(id, steps) {
      await daemon.engine.create({ type: `steps-${steps}`, id });
      const { phase } = await daemon.engine.wait(id, 300_000);
      if (phase !== 'done') throw new Error(`${id} ended as ${phase}`);
    },
    resume() {},
    close: () => daemon.stop(),
  };
}
