// A step is an activity. Local activities are quicker, but their results are not stored one by one.
import { proxyActivities } from '@temporalio/workflow';

// The timeout is the `lease` of contenders.mjs: only then is a dead worker's activity tried again.
const { step } = proxyActivities({ startToCloseTimeout: '10s', retry: { initialInterval: '1ms' } });

export async function run(steps) {
  let last;
  for (let index = 0; index < steps; index++) last = await step(index);
  return last;
}
