// Questions as they stand now. The journal has what was asked; the files that it is about may have changed since.
import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import { Refusal } from '../base/errors.ts';
import { within } from '../base/paths.ts';
import { Secrets } from '../base/secrets.ts';
import { clip } from '../base/text.ts';
import { blockedEntry, WHAT_SHOWN } from '../checkpoint/ledger/ledger-of.ts';
import type { OpenBlock } from '../checkpoint/ledger/schema.ts';
import { tallyOf } from '../checkpoint/ledger/votes.ts';
import type { Disk } from '../checkpoint/store/disk.ts';
import { readState } from '../checkpoint/store/read-state.ts';
import type { Store } from '../checkpoint/store/store.ts';
import { HomeFiles } from '../steps/evidence/home-files.ts';
import { HASHED_UP_TO, seenIn } from '../steps/evidence/question-files.ts';
import { digestOf, identityOf, type TaskIdentity, withBinding } from '../steps/views/question.ts';
import type { TaskView } from '../steps/views/schema.ts';
import { noSuchTask, undamaged } from './requests.ts';
import type { Pool } from './runners/pool.ts';

/** The most bytes of a file that are read, and the most characters of `what` that are shown. */
type Extent = { bytes: number; characters: number };
const IN_A_VIEW: Extent = { bytes: HASHED_UP_TO, characters: WHAT_SHOWN };
const WHOLE: Extent = { bytes: 16 * 2 ** 20, characters: Number.POSITIVE_INFINITY };

export class Questions {
  readonly #files: HomeFiles;

  constructor(
    private readonly store: Store,
    private readonly pool: Pool,
    disk: Disk,
  ) {
    this.#files = new HomeFiles(pool.code.settings.home, disk);
  }

  inView(view: TaskView): TaskView {
    if (view.blocked.length === 0) return view;
    const marks = new Map<string, string>();
    return { ...view, blocked: view.blocked.map((entry) => this.current(view, entry, IN_A_VIEW, marks)) };
  }

  async whole(id: string, block: string): Promise<OpenBlock> {
    const state = await undamaged(id, readState(this.store, id));
    if (!state) throw noSuchTask(id);
    const open = state.blocks.get(block);
    if (open?.reason !== 'question')
      throw new Refusal(404, `${id} has no open question ${block}`, `GET /tasks/${id} shows what it waits for.`);
    const entry = withBinding(state, { ...blockedEntry(id, open), what: open.what });
    return this.current(identityOf(state), entry, WHOLE);
  }

  current(task: TaskIdentity, entry: OpenBlock, extent = IN_A_VIEW, marks?: Map<string, string>): OpenBlock {
    if (entry.digest === undefined) return entry;
    // The digest comes first. If the file is saved before it is read, an answer to that text is refused, which is safe.
    const digest = digestOf(task, entry.id, seenIn(this.#files, entry.files, marks));
    const voided = digest !== entry.digest && tallyOf({ ...entry, votes: [] });
    return { ...entry, digest, ...voided, ...this.#withFile(entry, extent) };
  }

  #withFile({ what, file, fileAt, cut }: OpenBlock, { bytes, characters }: Extent): Partial<OpenBlock> {
    if (file === undefined) return {};
    const lead = fileAt === undefined ? `${what}\n\n` : what.slice(0, fileAt);
    const text = this.#textOf(file, bytes);
    // The excerpt that is on record may be outdated, so it is no substitute.
    if (text === undefined) return { what: lead.trimEnd(), fileAt: undefined, cut: true };
    const whole = lead + new Secrets(this.pool.code.settings.secrets).mask(text);
    const isCut = whole.length > characters || (cut && (fileAt ?? what.length) >= what.length);
    return { what: clip(whole, characters), fileAt: lead.length, cut: isCut || undefined };
  }

  /** Only what the routes for files would serve as well. */
  #textOf(file: string, most: number): string | undefined {
    const { home, disk } = this.#files;
    const real = ['out', 'materials'].map((name) => within(join(home, name), join(home, file))).find(Boolean);
    try {
      const stat = real && disk.stat(real);
      const bytes = stat && stat.kind === 'file' && stat.size <= most && disk.readSync(real);
      return bytes && isUtf8(bytes) && !bytes.includes(0) ? new TextDecoder().decode(bytes) : undefined;
    } catch {
      return undefined;
    }
  }
}
