import { z } from 'zod';
import type { Json } from '../../checkpoint/records.ts';
import type { TaskDefinition } from '../define/definition.ts';
import { versionOf } from '../plan/code-change.ts';
import type { TypeView } from './schema.ts';

export function typeView(definition: TaskDefinition): TypeView {
  return {
    name: definition.name,
    description: definition.description,
    version: versionOf(definition),
    input: z.toJSONSchema(definition.input, { io: 'input', unrepresentable: 'any' }) as Json,
    steps: definition.steps.map(({ name, kind }) => ({ name, kind })),
  };
}
