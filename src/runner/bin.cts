// A runner's process. It reads the daemon's messages on descriptor 3, and writes its own on 4.
import nodeModule = require('node:module');
import path = require('node:path');
import threads = require('node:worker_threads');

(nodeModule as { enableCompileCache?: () => unknown }).enableCompileCache?.();
// The options and preloads of the process are not for this thread.
new threads.Worker(path.join(__dirname, 'lifeline.cjs'), { execArgv: [], env: {} });

const BUNDLED_MAIN = '../bundle/runner.js';
void import(BUNDLED_MAIN);
