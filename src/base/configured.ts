import { Fatal } from './errors.ts';

/** The things that one key of the config names. */
export interface Configured<Thing> {
  readonly names: readonly string[];
  /** Throws Fatal, naming those that are configured. */
  get(name: string): Thing;
}

export function configured<Entry, Thing>(
  key: string,
  noun: string,
  config: Record<string, Entry>,
  open: (name: string, entry: Entry) => Thing,
): Configured<Thing> {
  const names = Object.keys(config);
  return {
    names,
    get(name) {
      if (names.includes(name)) return open(name, config[name] as Entry);
      const known = names.length ? `Configured: ${names.join(', ')}` : 'None is configured';
      throw new Fatal(`There is no ${noun} "${name}". ${known}. Add it under "${key}" in stepledger.config.json.`);
    },
  };
}
