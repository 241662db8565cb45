// What an attempt has read, and so what its questions and its effects may rest on.
import type { RecordOf } from '../../checkpoint/records.ts';
import type { Reads, TaskState } from '../../checkpoint/task-state.ts';

export class AttemptReads {
  /** The hash of each file whose bytes it was given. */
  readonly given = new Map<string, string>();
  /** Those, and the files and folders that it only recorded as evidence. A folder's path ends in a slash. */
  readonly #all = new Map<string, string>();
  #unrecorded: Reads['list'] = [];
  #recorded = false;

  constructor(
    private readonly state: TaskState,
    private readonly step: string,
  ) {}

  add(path: string, hash: string, how: 'given' | 'seen'): void {
    if (how === 'given') this.given.set(path, hash);
    if (this.#all.get(path) !== hash) this.#unrecorded.push([path, hash]);
    this.#all.set(path, hash);
  }

  /** For a record that is made at once. Only the first of an attempt lists them all, or the journal would grow by squares. */
  toRecord(): Pick<RecordOf<'intent'>, 'read' | 'readOn'> {
    if (this.#all.size === 0) return {};
    const fields = { read: this.#unrecorded, readOn: this.#recorded || undefined };
    this.#unrecorded = [];
    this.#recorded = true;
    return fields;
  }

  /** The files that it has found with other contents than then, and that the step did not write so itself. */
  changedSince(then: Reads | undefined): string[] {
    return this.#differing(then).filter((path) => !path.endsWith('/'));
  }

  /** Also the folders whose files are others, and the files that had not been read then. */
  differsFrom(then: Reads | undefined): string[] {
    const known = new Set(then?.list.slice(0, then.count).map(([path]) => path));
    return [...this.#differing(then), ...[...this.given.keys()].filter((path) => !known.has(path))];
  }

  #differing(then: Reads | undefined): string[] {
    return [...new Map(then?.list.slice(0, then.count))].flatMap(([path, hash]) => {
      const now = this.#all.get(path) ?? hash;
      return now === hash || this.state.files.get(path)?.left.get(this.step) === now ? [] : path;
    });
  }
}
