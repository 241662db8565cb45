import { describe } from 'vitest';
import { openPostgresStore } from '../../dist/checkpoint/store/postgres/store.js';
import { storeConformance } from '../store/conformance.js';
import { lacksPostgres } from '../support/postgres.js';
import { PARTS, usePostgres } from './set-up.js';

describe.skipIf(lacksPostgres())('conformance', () => {
  const postgres = usePostgres();
  const urls = new Map();
  async function open({ home, daemonId }) {
    if (!urls.has(home)) urls.set(home, await postgres.database());
    return openPostgresStore({ ...PARTS, url: urls.get(home), home, daemonId, leaseMs: 60_000 });
  }
  storeConformance('PostgreSQL store', open, { shared: true });
});
