import type { TaskDefinition } from '../define/definition.ts';
import { jsonSchemaOf } from '../define/json-schema.ts';
import { versionOf } from '../plan/code-change.ts';
import type { TypeView } from './schema.ts';

export function typeView(definition: TaskDefinition): TypeView {
  const { steps, undoOn = ['cancel'] } = definition;
  const undoes = steps.filter(({ undo }) => undo && undoOn.includes('cancel')).map(({ name }) => name);
  return {
    name: definition.name,
    description: definition.description,
    version: versionOf(definition),
    input: jsonSchemaOf(definition.input),
    steps: steps.map(({ name, kind }) => ({ name, kind })),
    undoes: undoes.length > 0 ? undoes : undefined,
  };
}
