export type Order<T> = (a: T, b: T) => number;

export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** Items in a total order. An item's place must not change while it is in the list. */
export class SortedList<T> {
  readonly #items: T[] = [];
  /** Sorting waits for the first look, so that filling the list at start costs one sort. */
  #sorted = false;

  constructor(private readonly order: Order<T>) {}

  get size(): number {
    return this.#items.length;
  }

  get items(): readonly T[] {
    if (!this.#sorted) this.#items.sort(this.order);
    this.#sorted = true;
    return this.#items;
  }

  /** How many items `early` holds for. It must hold for a leading run of them, and no others. */
  count(early: (item: T) => boolean): number {
    const { items } = this;
    let low = 0;
    for (let high = items.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (early(items[middle] as T)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  add(item: T): void {
    if (this.#sorted) this.#items.splice(this.#placeOf(item), 0, item);
    else this.#items.push(item);
  }

  delete(item: T): void {
    const place = this.#placeOf(item);
    if (this.#items[place] === item) this.#items.splice(place, 1);
  }

  #placeOf(item: T): number {
    return this.count((other) => this.order(other, item) < 0);
  }
}
