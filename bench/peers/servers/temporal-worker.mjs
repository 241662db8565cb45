import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { insist } from './processes.mjs';
import { step } from './step.mjs';

Runtime.install({ logger: new DefaultLogger('ERROR') });
const worker = await Worker.create({
  connection: await insist(() => NativeConnection.connect({ address: '127.0.0.1:7233' })),
  taskQueue: 'steps',
  workflowBundle: { codePath: 'workflow.js' },
  activities: { step },
});
await worker.run();
