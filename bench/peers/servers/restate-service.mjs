import { createServer } from 'node:http2';
import { createEndpointHandler, service } from '@restatedev/restate-sdk';
import { step } from './step.mjs';

// The SDK calls this, which Node has only from version 22. Without it, every invocation hangs.
Promise.withResolvers ??= () => {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
};

async function run(context, { steps }) {
  let last;
  for (let index = 0; index < steps; index++) last = await context.run(`s${index}`, () => step(index));
  return last;
}

const handler = createEndpointHandler({ services: [service({ name: 'steps', handlers: { run } })], logger() {} });
createServer(handler).listen(9080, '127.0.0.1');
