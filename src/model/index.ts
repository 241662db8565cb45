import { Fatal } from '../base/errors.ts';
import type { Model, Models } from '../steps/define/model-port.ts';
import type { ModelsConfig } from './config.ts';

const EXAMPLE =
  '{ "models": { "main": { "kind": "openai-compatible", "url": "http://127.0.0.1:8080/v1", "model": "NAME", ' +
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is how the config reads the environment
  '"apiKey": "${MODEL_API_KEY}", "contextTokens": 32000 } } }';

/** Local servers take placeholders such as "ollama" as a key, and hiding those would garble ordinary text. */
const SHORTEST_SECRET = 8;

export function createModels(config: ModelsConfig = {}): Models {
  const names = Object.keys(config);
  const keys = Object.values(config)
    .map(({ apiKey = '' }) => apiKey)
    .filter((key) => key.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  const redact = (text: string): string => keys.reduce((rest, key) => rest.replaceAll(key, '[redacted]'), text);

  // The settings stay in a closure, so that logging or returning a model shows no key.
  const models = new Map<string | undefined, Model>();
  for (const [name, settings] of Object.entries(config)) {
    models.set(name, {
      name,
      contextTokens: settings.contextTokens,
      fallback: settings.fallback,
      priced: settings.price !== undefined,
      // The `ai` package is heavy, and most daemons never call a model.
      generate: async (request) => (await import('./generate.ts')).generate({ name, settings, redact }, request),
    });
  }

  return {
    names,
    redact,
    get(name = names[0]) {
      const model = models.get(name);
      if (model) return model;
      throw new Fatal(
        names.length
          ? `No model is named ${JSON.stringify(name)}. Use one of ${names.join(', ')}, or add it to "models" in stepledger.config.json.`
          : `No model is configured. Add one to stepledger.config.json and restart the daemon: ${EXAMPLE}`,
      );
    },
  };
}
