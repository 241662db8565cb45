import fc from 'fast-check';
import { test } from 'vitest';
import * as library from '../../src/index.ts';
import { Stage } from '../../src/testing/stage.ts';
import { stories, tell } from './engine-model.js';
import { PATIENCE } from './every-fault.js';
import { settings } from './properties.js';
import { goesOnFromRestoredJournal } from './restored-journal.js';
import { skipRealDelays } from './simulated-stage.js';

test(
  'through any edits, actions, releases and crashes, steps finish and effects happen just as the model says',
  PATIENCE,
  () => {
    skipRealDelays();
    return fc.assert(
      fc.asyncProperty(stories, (story) => tell({ ...library, Stage }, story)),
      settings(40),
    );
  },
);

test('a snapshot that is ahead of a restored journal is not trusted', () =>
  goesOnFromRestoredJournal({ ...library, Stage }));
