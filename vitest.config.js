import { defineConfig } from 'vitest/config';

/** Every fault, generated input, and large sizes. */
const PROOF = [
  'test/proof/**/*.test.js',
  'test/engine/{limits,long-loops}.test.js',
  'test/{sort/any-input,store/index}.test.js',
];

/** Tests that start real processes or load dist/, and so need a build. */
const PROCESS = [
  'test/**/*.process.test.js',
  'test/{cli,package,postgres,web}/**/*.test.js',
  'test/agent/{crash,eval-context,repository}.test.js',
  'test/logs/commands.test.js',
  'test/report/{delivery,expect,layout,model,period,resume,unreadable}.test.js',
  'test/sort/eval-report.test.js',
];

// The limits are generous because tests start real processes on machines of any speed; none measures time.
const LIMITS = { testTimeout: 120_000, hookTimeout: 120_000, expect: { poll: { timeout: 30_000, interval: 20 } } };

export default defineConfig({
  test: {
    // Not in the projects, where it would win over --maxWorkers.
    maxWorkers: 2,
    projects: [
      // Its files share the loaded source, which saves much time. So a test must put back any global that it changes.
      {
        test: {
          ...LIMITS,
          name: 'fast',
          isolate: false,
          include: ['test/**/*.test.js'],
          exclude: [...PROCESS, ...PROOF],
        },
      },
      { test: { ...LIMITS, name: 'process', include: PROCESS, exclude: PROOF } },
      { test: { ...LIMITS, name: 'proof', include: PROOF } },
    ],
  },
});
