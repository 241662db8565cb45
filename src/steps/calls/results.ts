// A step's `results`. Each is copied only when it is read: a step may need thousands of earlier ones, and use none.
import { inspect } from 'node:util';
import { copyOf } from '../../checkpoint/json.ts';
import type { Agenda } from '../plan/agenda.ts';
import { dependsOn, type Node } from '../plan/nodes.ts';

type Results = Record<string, unknown>;

/** Up to this many needs get a getter each. More get a Proxy, which costs nothing to make but cannot be cloned. */
const FEW = 50;

function load(results: Results, agenda: Agenda, name: string): unknown {
  const value = copyOf(agenda.resultOf(name));
  Reflect.defineProperty(results, name, { value, enumerable: true, writable: true, configurable: true });
  return value;
}

export function resultsFor(agenda: Agenda, node: Node): Results {
  const names = (): string[] => (node.needs ?? agenda.nodes.slice(0, node.index)).map((need) => need.definition.name);
  const results: Results = {};
  if ((node.needs?.length ?? node.index) <= FEW) {
    for (const name of names()) {
      Object.defineProperty(results, name, {
        get: () => load(results, agenda, name),
        enumerable: true,
        configurable: true,
      });
    }
    return Object.defineProperty(results, inspect.custom, { value: () => ({ ...results }) });
  }
  const withOne = (name: string | symbol): Results => {
    const need = typeof name === 'string' && !Object.hasOwn(results, name) ? agenda.node(name) : undefined;
    if (need && dependsOn(node, need)) load(results, agenda, need.definition.name);
    return results;
  };
  return new Proxy(results, {
    get: (_target, name) => Reflect.get(withOne(name), name),
    has: (_target, name) => Reflect.has(withOne(name), name),
    getOwnPropertyDescriptor: (_target, name) => Reflect.getOwnPropertyDescriptor(withOne(name), name),
    ownKeys: names,
  });
}
