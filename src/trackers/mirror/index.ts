// The ledger in trackers. The daemon imports this only once a tracker has a `mirror`.
import { isDeepStrictEqual } from 'node:util';
import type { Summary } from '../../checkpoint/ledger/schema.ts';
import type { Service } from '../../checkpoint/store/service.ts';
import type { TaskView } from '../../steps/views/schema.ts';
import type { TrackerConfig } from '../config.ts';
import { vendorOf } from '../vendors.ts';
import type { MirrorContext } from './context.ts';
import { begin } from './lead.ts';
import { Mirror } from './mirror.ts';
import { type Mirrored, spaceOf } from './stored.ts';

export class Mirrors implements Service {
  readonly #all = new Map<string, { config: TrackerConfig; space: string; mirror: Mirror }>();
  readonly #abort = new AbortController();

  constructor(private readonly context: MirrorContext) {}

  /** A mirror whose config is as it was goes on undisturbed. */
  async use(trackers: Record<string, TrackerConfig>): Promise<void> {
    for (const [name, { config, mirror }] of this.#all) {
      if (isDeepStrictEqual(config, trackers[name])) continue;
      mirror.stop();
      this.#all.delete(name);
    }
    for (const [name, config] of Object.entries(trackers)) {
      if (!config.mirror || this.#all.has(name)) continue;
      const { tasks, log } = this.context;
      // No error, since another daemon on the database may have it.
      for (const type of config.mirror.types?.filter((one) => !tasks.types().some((known) => known.name === one)) ?? [])
        log.warn(`trackers.${name}.mirror.types names "${type}", which is no task type here`);
      const space = spaceOf(name, config);
      await begin(this.context, space, config.mirror);
      const vendor = vendorOf(name, config, this.#abort.signal);
      this.#all.set(name, { config, space, mirror: new Mirror(this.context, name, space, config.mirror, vendor) });
    }
  }

  tick(): void {
    for (const { mirror } of this.#all.values()) mirror.tick();
  }

  taskChanged(id: string): void {
    for (const { mirror } of this.#all.values()) mirror.taskChanged(id);
  }

  async issuesOf({ id, createdAt }: Summary): Promise<TaskView['issues']> {
    const issues: TaskView['issues'] = [];
    for (const [tracker, { space }] of this.#all) {
      const found = (await this.context.store.entries.get(space, id))?.value as unknown as Mirrored | undefined;
      if (found?.issue && found.createdAt === createdAt)
        issues.push({ tracker, id: found.issue.id, url: found.issue.url });
    }
    return issues.length > 0 ? issues : undefined;
  }

  abort(): void {
    this.#abort.abort();
  }
}
