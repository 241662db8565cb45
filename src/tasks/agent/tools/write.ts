// write_file, edit_file and note.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Result } from '../state.ts';
import { act, type Call, defineTool, orFailure } from '../tool.ts';
import { keepVersion } from '../versions.ts';

/** `whole` replaces the file without regard to what it holds. `append` loses nothing, so it keeps no versions. */
type Change = { kind: 'whole' | 'part' | 'append'; apply(before: Buffer | undefined): Buffer; said: string };

const hashOf = (bytes: Buffer): string => createHash('sha256').update(bytes).digest('hex');

/**
 * The hash that the file should end with is committed first. After a crash it tells whether the write happened, so
 * that an edit or a note is never applied twice and nobody has to be asked.
 */
async function changeFile(call: Call, path: string, { kind, apply, said }: Change): Promise<Result> {
  const { context, workspace } = call.turn;
  const current = async () => {
    const place = await workspace.locate(path, 'write');
    return { name: place.name, before: await workspace.read(place) };
  };
  // An effect, because a checkpoint is run again when a person edits a file, and would then see this very change.
  const foresee = () => orFailure(call.turn, async () => hashOf(apply((await current()).before)));
  const target = await context.effect(`${call.name}-target`, foresee, { ifUnknown: 'resend', payload: path });
  if (typeof target !== 'string') return target;

  const write = async () => {
    const { name, before } = await current();
    if (!before || hashOf(before) !== target) {
      const unseen = kind !== 'append' && (await keepVersion(workspace, name, false));
      if (unseen && kind === 'whole') {
        throw new Error(`Someone else changed ${name} since you last saw it. Read it first, and keep their changes.`);
      }
      const file = `${workspace.folder}/${name}`;
      // Their change is accounted for by now; without this, writeFile would block the task over it.
      if (before) await context.readFile(file);
      await context.writeFile(file, apply(before));
    }
    if (kind !== 'append') await keepVersion(workspace, name, true);
    return { text: `${said} ${name}`, changed: [name] };
  };
  return act(call, write, { ifUnknown: 'resend', payload: path });
}

export const writeFileTool = defineTool({
  name: 'write_file',
  description: 'Create or replace a file in the workspace.',
  input: z.strictObject({ path: z.string().min(1), content: z.string() }),
  run: ({ path, content }, call) =>
    changeFile(call, path, { kind: 'whole', said: 'Wrote', apply: () => Buffer.from(content) }),
});

export const editFileTool = defineTool({
  name: 'edit_file',
  description: 'Replace old_string, which must occur exactly once in the file, by new_string.',
  input: z.strictObject({ path: z.string().min(1), old_string: z.string().min(1), new_string: z.string() }),
  run({ path, old_string, new_string }, call) {
    // On bytes, so that the rest of a file in another encoding comes through unharmed.
    const apply = (before: Buffer | undefined): Buffer => {
      if (!before) throw new Error(`${path} does not exist. Create it with write_file.`);
      // read_file shows no carriage returns, so the model cannot know to send them.
      const crlf = before.includes('\r\n') && !(old_string.includes('\n') && before.includes(old_string));
      const encode = (text: string) => Buffer.from(crlf ? text.replace(/\r?\n/g, '\r\n') : text);
      const old = encode(old_string);
      const at = before.indexOf(old);
      if (at < 0)
        throw new Error(`old_string is not in ${path}. Read the file and copy the text, without line numbers.`);
      if (before.includes(old, at + 1))
        throw new Error(`old_string is in ${path} more than once. Give more around it.`);
      return Buffer.concat([before.subarray(0, at), encode(new_string), before.subarray(at + old.length)]);
    };
    return changeFile(call, path, { kind: 'part', said: 'Edited', apply });
  },
});

export const noteTool = defineTool({
  name: 'note',
  description: 'Keep a decision and its reason, a path that failed, or a finding in your notes, which you always see.',
  input: z.strictObject({ text: z.string().trim().min(1).max(4000) }),
  run({ text }, call) {
    const apply = (before: Buffer = Buffer.alloc(0)): Buffer => {
      const gap = before.length && before.at(-1) !== 0x0a ? '\n' : '';
      return Buffer.concat([before, Buffer.from(`${gap}- ${text.replaceAll('\n', '\n  ')}\n`)]);
    };
    return changeFile(call, call.turn.workspace.notes, { kind: 'append', said: 'Noted in', apply });
  },
});
