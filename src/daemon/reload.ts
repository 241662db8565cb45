// Reads the task files and the config again, and changes nothing unless all of it can be used.

import { type Clock, iso } from '../base/clock.ts';
import { messageOf, Refusal, StoreUnavailable } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { createChannels } from '../channels/index.ts';
import type { Beats } from '../heartbeat/daemon-beats.ts';
import type { HealthReply } from '../http/types.ts';
import type { Config } from './config.ts';
import type { Engine } from './engine-api.ts';
import type { Code, Pool } from './runners/pool.ts';
import type { Services } from './services.ts';
import { withTypeSchedules } from './type-schedules.ts';

interface Parts {
  engine: Engine;
  pool: Pool;
  services: Services;
  beats: Beats;
  clock: Clock;
  log: Log;
  readConfig(): Config;
  loadCode(config: Config): Promise<Code>;
  /** Puts its users and its public address to use. */
  adopt(config: Config): void;
}

export class Reloads {
  latest: HealthReply['reload'];
  #last: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;

  constructor(private readonly parts: Parts) {}

  /** Throws Refusal. Those who ask during a reload share the next one, which sees what they had saved. */
  reload(): Promise<void> {
    if (!this.#next) {
      this.#next = this.#last.then(() => {
        this.#next = undefined;
        return this.#reload();
      });
      this.#last = this.#next.catch(() => {});
    }
    return this.#next;
  }

  async #reload(): Promise<void> {
    const { engine, pool, services, beats, clock, log, readConfig, loadCode, adopt } = this.parts;
    try {
      const config = readConfig();
      const code = await loadCode(config);
      const reconfigure = await services.prepare(
        withTypeSchedules(config, code),
        createChannels(config.channels, clock),
        config.timezone,
        code,
      );
      await engine.register(code);
      // First, or another daemon could find a task of the new code and no daemon that fits it.
      await beats.announce(code.hashes);
      engine.adopt(code, config);
      adopt(config);
      await reconfigure();
    } catch (error) {
      pool.retireOthers();
      this.latest = { at: iso(clock.now()), error: messageOf(error) };
      log.error(`The reload failed. ${messageOf(error)}`);
      if (error instanceof StoreUnavailable) throw error;
      throw new Refusal(400, messageOf(error), 'Nothing has changed: the code and the config from before go on.');
    }
    this.latest = { at: iso(clock.now()) };
    log.info(`Reloaded: ${[...pool.code.types.keys()].join(', ')}`);
  }
}
