import type { TaskDefinition } from '../define/definition.ts';
import { jsonSchemaOf } from '../define/json-schema.ts';
import { versionOf } from '../plan/code-change.ts';
import type { TypeView } from './schema.ts';

export function typeView(definition: TaskDefinition): TypeView {
  return {
    name: definition.name,
    description: definition.description,
    version: versionOf(definition),
    input: jsonSchemaOf(definition.input),
    steps: definition.steps.map(({ name, kind }) => ({ name, kind })),
  };
}
