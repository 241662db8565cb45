// `stepledger serve` with every setting at its default. A runner loads the task file and runs the steps.
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { spawnDaemon } from '../../rig/daemon.mjs';

export function prepare({ dir, sizes }) {
  mkdirSync(join(dir, 'tasks'));
  copyFileSync(new URL('step.mjs', import.meta.url), join(dir, 'step.mjs'));
  writeFileSync(
    join(dir, 'tasks/steps.mjs'),
    `import { task } from 'stepledger';
    import { step } from '../step.mjs';
    export default ${JSON.stringify(sizes)}.map((steps) => {
      let chain = task('steps-' + steps);
      for (let index = 0; index < steps; index++) chain = chain.step('s' + index, () => step(index));
      return chain;
    });`,
  );
}

export function start({ dir }) {
  const daemon = spawnDaemon(dir);
  return {
    pids: [daemon.pid],
    ended: daemon.exited.then(daemon.output),
    async connect() {
      await daemon.serving;
      return async (id, steps) => (await daemon.run({ type: `steps-${steps}`, id })).result;
    },
  };
}
