import { Fatal } from '../base/errors.ts';
import { redactor, secretsIn } from '../base/headers.ts';
import type { Model, Models } from '../steps/define/model-port.ts';
import type { ModelsConfig } from './config.ts';
import type { Quirk } from './target.ts';

const EXAMPLE =
  '{ "models": { "main": { "kind": "openai-compatible", "url": "http://127.0.0.1:8080/v1", "model": "NAME", ' +
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is how the config reads the environment
  '"apiKey": "${MODEL_API_KEY}", "contextTokens": 32000 } } }';

export function createModels(config: ModelsConfig = {}): Models {
  const names = Object.keys(config);
  const redact = redactor(Object.values(config).flatMap(({ apiKey = '', headers }) => [apiKey, ...secretsIn(headers)]));

  // The settings stay in a closure, so that logging or returning a model shows no key.
  const models = new Map<string | undefined, Model>();
  for (const [name, settings] of Object.entries(config)) {
    const target = { name, settings, redact, quirks: new Set<Quirk>() };
    models.set(name, {
      name,
      contextTokens: settings.contextTokens,
      fallback: settings.fallback,
      priced: settings.price !== undefined,
      // The `ai` package is heavy, and most daemons never call a model.
      generate: async (request) => (await import('./generate.ts')).generate(target, request),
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
          : `No model is configured. Add one to stepledger.config.json and run \`stepledger reload\`: ${EXAMPLE}`,
      );
    },
  };
}
