// Ends the runner when its daemon dies or freezes. It has a thread of its own, since a step may have the main one.
import net = require('node:net');

function die(): void {
  // The whole group, so that what a step has started by its own means goes too.
  process.kill(process.platform === 'win32' ? process.pid : -process.pid, 'SIGKILL');
}

// The kernel closes this pipe however the daemon dies. With a lease, the daemon must also keep writing to it.
const lifeline = new net.Socket({ fd: 5, readable: true, writable: false });
lifeline.on('close', die).on('error', die);
lifeline.once('data', (pulse) => lifeline.setTimeout(Number.parseInt(String(pulse), 10), die)).resume();
