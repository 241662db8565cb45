// A process that says "ready", tries for the home's lock when it is sent a line, and says how that went.
import { once } from 'node:events';
import { lockHome } from '../../dist/checkpoint/store/file/lock.js';

const [home, uid] = process.argv.slice(2);
await import('proper-lockfile');
if (uid) process.setuid(Number(uid));
console.log('ready');
await once(process.stdin, 'data');
try {
  const lock = await lockHome(home);
  lock.announce({ url: `http://127.0.0.1:7420/${process.pid}` });
  console.log('won');
} catch (error) {
  console.log(`${error.name}: ${error.message}`);
}
