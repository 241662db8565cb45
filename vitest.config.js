import { defineConfig } from 'vitest/config';

const PROOF = ['test/proof/**/*.test.js'];

/** Tests that start real processes or load dist/, and so need a build. */
const PROCESS = [
  'test/**/*.process.test.js',
  'test/{cli,package,postgres,web}/**/*.test.js',
  'test/agent/{crash,eval-context}.test.js',
  'test/report/{delivery,expect,layout,model,period,readers,resume,unreadable}.test.js',
  'test/sort/eval-report.test.js',
];

// The limits are generous because tests start real processes on machines of any speed; none measures time.
export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 30_000, interval: 20 } },
    projects: [
      // Its files share the loaded source, which saves much of the time. So a test must put back any global that it changes.
      {
        extends: true,
        test: { name: 'fast', isolate: false, include: ['test/**/*.test.js'], exclude: [...PROCESS, ...PROOF] },
      },
      { extends: true, test: { name: 'process', include: PROCESS, exclude: PROOF } },
      { extends: true, test: { name: 'proof', include: PROOF } },
    ],
  },
});
