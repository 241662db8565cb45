// Records of what a step called: checkpoints, effects, writes and waits.

import type { RecordOf } from '../records.ts';
import { type StepState, stopsStep, type TaskState } from '../task-state.ts';
import { abandonChild, effectOf, fileOf, removeBlock, settleEffect, wake, withdrawWait } from './step.ts';

type CallRecord = RecordOf<
  'checkpoint' | 'intent' | 'effect' | 'unsent' | 'writing' | 'touched' | 'edit' | 'wait' | 'ended'
>;

export function applyToCalls(state: TaskState, step: StepState, record: CallRecord, at: string): void {
  switch (record.t) {
    case 'checkpoint':
      step.checkpoints ??= new Map();
      step.checkpoints.set(record.name, record);
      step.crashes = 0;
      break;
    case 'intent': {
      const { key, payload, read, ask = false, once } = record;
      Object.assign(effectOf(step, record.name), { status: 'intent', key, payload, read, ask, once, doubted: false });
      break;
    }
    case 'effect': {
      const effect = effectOf(step, record.name);
      effect.result = record.result;
      effect.evidence = record.evidence ?? effect.evidence;
      if (record.payload !== undefined)
        Object.assign(effect, { payload: record.payload || undefined, read: undefined, doubted: false });
      step.crashes = 0;
      settleEffect(state, step, effect, 'done');
      break;
    }
    case 'unsent': {
      const effect = effectOf(step, record.name);
      if (record.newKey) effect.generation++;
      settleEffect(state, step, effect, 'unsent');
      break;
    }
    case 'writing': {
      const file = fileOf(state, record.file);
      file.own = record.over === undefined ? [record.sha256] : [record.sha256, record.over];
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
      step.waits.set(record.name, { ...record, since: at });
      if (record.on !== 'child' || !record.subject) break;
      const replaced = step.children?.get(record.name);
      if (replaced !== undefined && replaced !== record.subject) abandonChild(state, replaced);
      step.children = (step.children ?? new Map()).set(record.name, record.subject);
      break;
    }
    case 'ended': {
      const wait = step.waits?.get(record.name);
      if (!wait) break;
      const result = (record.event ? state.events.get(record.name)?.shift() : record.result) ?? null;
      wait.ended = {
        result,
        failed: record.failed ?? false,
        cancelled: record.cancelled,
        details: record.details,
        event: record.event,
        order: state.count,
      };
      if (wait.on === 'child' && !record.failed) step.children?.delete(wait.name);
      for (const block of step.blocks ?? [])
        if (block.name === wait.name && !stopsStep(block)) removeBlock(state, block);
      wake(state, step);
      break;
    }
  }
}
