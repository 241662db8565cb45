#!/usr/bin/env node
// CommonJS on purpose. The thread pool's size is fixed at its first use, and Node 20 uses it to read an ES module entry.
import nodeModule = require('node:module');
import v8 = require('node:v8');

// Each journal that is syncing holds a thread, and with the default of four the other tasks would queue behind them.
process.env.UV_THREADPOOL_SIZE ||= '32';
(nodeModule as { enableCompileCache?: () => unknown }).enableCompileCache?.();
// Loading modules would grow V8's young space, and an idle daemon would keep those 10 MB. loaded.ts undoes this.
v8.setFlagsFromString('--semi-space-growth-factor=1');

const BUNDLED_MAIN = '../bundle/cli.js';
void import(BUNDLED_MAIN);
