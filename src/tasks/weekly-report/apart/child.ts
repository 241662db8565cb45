// The program that runs jobs apart from the daemon. Its arguments are its memory limit and the daemon's process id.
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../../base/errors.ts';
import { type JobInput, type JobName, type Reply, runJob } from './jobs.ts';

// A parser that runs wild never yields, and the heap limit does not count buffers, so a thread keeps watch.
const WATCHDOG = `
  const [limit, daemon] = require('node:worker_threads').workerData;
  setInterval(() => {
    const tooLarge = process.memoryUsage.rss() > limit;
    try {
      if (tooLarge) require('node:fs').writeSync(2, 'out of memory');
    } finally {
      if (tooLarge || process.ppid !== daemon) process.kill(process.pid, 'SIGKILL');
    }
  }, 25);`;
new Worker(WATCHDOG, { eval: true, execArgv: [], workerData: process.argv.slice(2).map(Number) }).unref();

// Ctrl+C and service managers signal the whole group. The daemon lets its steps finish, and ends this process itself.
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => {});
process.on('disconnect', () => process.exit());
// Parsers of damaged files leave rejected promises behind, beside the error that they report.
process.on('unhandledRejection', () => {});

process.on('message', async ({ name, input }: { name: JobName; input: JobInput<JobName> }) => {
  const outcome = await runJob(name, input).then(
    (result) => ({ result }),
    (error: unknown) => ({ error: messageOf(error) }),
  );
  process.send?.({ ...outcome, rss: process.memoryUsage.rss() } satisfies Reply);
});
