import type { ModelConfig } from './config.ts';

/** A form of request that a server has asked for by refusing the usual one. quirks.ts says how each is told. */
export type Quirk =
  'completion-tokens' | 'short-ids' | 'single-calls' | 'reasoning-always' | 'signature-always' | 'no-reasoning';

/** A configured model. */
export interface Target {
  name: string;
  settings: ModelConfig;
  quirks: Set<Quirk>;
  redact(text: string): string;
}
