/** The old turns of loops, which are in a snapshot's files and not in memory. All of them are finished. */
export interface SetAside<Step> {
  readonly count: number;
  /** By loop: each turn up to this one is either set aside or at hand. */
  readonly upTo: ReadonlyMap<string, number>;
  peek(id: string): Step | undefined;
  /** Brings them all back into the task's state. */
  recall(): void;
}

/**
 * A task's steps by name. Whatever asks for a turn that is set aside brings all of them back, so only code that must
 * stay quick in a long loop needs to know of that: it uses `atHand` or `peek`.
 */
export class StepTable<Step> {
  aside: SetAside<Step> | undefined;

  constructor(public atHand = new Map<string, Step>()) {}

  get size(): number {
    return this.atHand.size + (this.aside?.count ?? 0);
  }

  get(id: string): Step | undefined {
    return this.atHand.get(id) ?? (this.aside?.peek(id) && this.all().get(id));
  }

  /** For reading only. */
  peek(id: string): Step | undefined {
    return this.atHand.get(id) ?? this.aside?.peek(id);
  }

  has(id: string): boolean {
    return this.peek(id) !== undefined;
  }

  values(): IterableIterator<Step> {
    return this.all().values();
  }

  all(): Map<string, Step> {
    this.aside?.recall();
    return this.atHand;
  }
}
