// Records of what a step called: checkpoints, effects, writes and waits.

import type { RecordOf } from '../records.ts';
import type { Reads } from '../task-state.ts';
import { type StepState, stopsStep, type TaskState } from '../task-state.ts';
import { noteAnswer } from './answers.ts';
import { takeEvent } from './events.ts';
import { groupFor, noteChild, passToItem, takeOver } from './items.ts';
import { abandonChild, effectOf, fileOf, removeBlock, settleEffect, stepOf, wake, withdrawWait } from './step.ts';

type CallRecord = RecordOf<
  'checkpoint' | 'intent' | 'effect' | 'unsent' | 'rejected' | 'writing' | 'touched' | 'edit' | 'wait' | 'ended'
>;

function readsOf(step: StepState, { read, readOn }: RecordOf<'intent' | 'wait'>): Reads | undefined {
  if (!read) return undefined;
  const list = readOn && step.reads ? step.reads : [];
  for (const entry of read) list.push(entry);
  step.reads = list;
  return { list, count: list.length };
}

export function applyToCalls(state: TaskState, step: StepState, record: CallRecord, at: string): void {
  switch (record.t) {
    case 'checkpoint':
      step.checkpoints ??= new Map();
      step.checkpoints.set(record.name, { ...record });
      if (step.putOff) step.putOff = undefined;
      step.crashes = 0;
      break;
    case 'intent': {
      const { key, payload, shown, ask = false, once } = record;
      const [reads, item] = [readsOf(step, record), step.item];
      Object.assign(effectOf(step, record.name), {
        status: 'intent',
        key,
        payload,
        at,
        shown,
        reads,
        item,
        ask,
        once,
        doubted: false,
        copied: false,
      });
      break;
    }
    case 'effect': {
      const effect = effectOf(step, record.name);
      const source = record.from && takeOver(state, step, effect, record.from);
      if (source) {
        Object.assign(source, { generation: source.generation + 1, item: undefined });
        settleEffect(state, stepOf(state, source.step), source, 'unsent');
      }
      if (record.payload !== undefined || effect.status === 'unsent') passToItem(state, step, effect);
      effect.result = record.result;
      effect.evidence = record.evidence ?? effect.evidence;
      if (record.payload !== undefined)
        Object.assign(effect, { payload: record.payload || undefined, reads: undefined, doubted: false });
      step.crashes = 0;
      settleEffect(state, step, effect, 'done');
      break;
    }
    case 'unsent': {
      const effect = effectOf(step, record.name);
      if (record.newKey) {
        passToItem(state, step, effect);
        effect.generation++;
      }
      settleEffect(state, step, effect, 'unsent');
      break;
    }
    case 'rejected': {
      const effect = effectOf(step, record.name);
      effect.generation++;
      settleEffect(state, step, effect, 'unsent');
      effect.rejected = record.message;
      break;
    }
    case 'writing': {
      const file = fileOf(state, record.file);
      file.own = record.over === undefined ? [record.sha256] : [record.sha256, record.over];
      file.written = [record.sha256, ...(file.written?.filter((hash) => hash === record.over) ?? [])];
      file.left.set(step.id, record.sha256);
      break;
    }
    case 'touched': {
      const file = fileOf(state, record.file);
      if (file.own || record.byHand) file.own = record.sha256 === undefined ? [] : [record.sha256];
      file.left.set(step.id, record.sha256 ?? null);
      break;
    }
    case 'edit':
      if (record.keep) step.keptEdits = new Map(step.keptEdits).set(record.file, record.sha256);
      else fileOf(state, record.file).own?.push(record.sha256);
      break;
    case 'wait': {
      withdrawWait(state, step, record.name);
      step.waits ??= new Map();
      step.waits.set(record.name, { ...record, since: at, reads: readsOf(step, record) });
      if (record.on !== 'child' || !record.subject) break;
      step.hadChild = true;
      noteChild(state, step, record);
      const replaced = step.children?.get(record.name);
      if (replaced !== undefined && replaced !== record.subject) abandonChild(state, replaced);
      step.children = (step.children ?? new Map()).set(record.name, record.subject);
      break;
    }
    case 'ended': {
      const wait = step.waits?.get(record.name);
      if (!wait) break;
      if (wait.on === 'question') noteAnswer(state, step, record, at);
      const result = (record.event ? takeEvent(state, wait) : record.result) ?? null;
      wait.ended = {
        result,
        failed: record.failed ?? false,
        cancelled: record.cancelled,
        acted: record.acted,
        details: record.details,
        event: record.event,
        shown: record.shown,
        order: state.count,
      };
      if (wait.on === 'child' && !record.failed) {
        step.children?.delete(wait.name);
        const ofItem = groupFor(state, step)?.children?.get(wait.subject ?? '');
        if (ofItem) ofItem.ended = { result };
      }
      for (const block of step.blocks ?? [])
        if (block.name === wait.name && !stopsStep(block)) removeBlock(state, block);
      wake(state, step);
      break;
    }
  }
}
