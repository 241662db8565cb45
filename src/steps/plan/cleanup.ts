// What a task runs as it ends, one step at a time: it settles unknown effects, undoes steps, and runs its finals.

import { copyOf } from '../../checkpoint/json.ts';
import type { Json } from '../../checkpoint/records.ts';
import { type Ending, type StepState, type TaskState, UNDO, unknownEffects } from '../../checkpoint/task-state.ts';
import type { StepContext, UndoContext } from '../define/context.ts';
import type { StepDefinition, TaskDefinition } from '../define/definition.ts';
import { blockUnknown } from './blocks.ts';
import { type Node, newNode, type Unit } from './nodes.ts';
import type { Recorder } from './recorder.ts';

type Outcome = Ending['outcome'];

/** The task's other steps. */
interface Steps {
  size: number;
  /** With its item, if the list still has that. */
  find(id: string): Unit | undefined;
}

type Stage =
  | { kind: 'settle'; steps: StepState[] }
  | { kind: 'undo'; id: string }
  /** `outdated`: it last ran for an earlier ending. */
  | { kind: 'final'; id: string; outdated: boolean }
  | { kind: 'over'; outcome: Outcome };

const finishedEffects = (step: StepState): [string, Json][] =>
  [...(step.effects?.values() ?? [])].flatMap(({ name, status, result, copied }) =>
    status === 'done' && !copied ? [[name, result]] : [],
  );

/** In a fork, a step may run again over its source's effects or children, and those are for the source to undo. */
const restsOnCopies = ({ copiedChildren }: TaskState, { effects, waits }: StepState): boolean =>
  copiedChildren !== undefined &&
  ([...(effects?.values() ?? [])].some(({ status, copied }) => copied && status === 'done') ||
    [...(waits?.values() ?? [])].some(({ subject = '' }) => copiedChildren.has(subject)));

const needsUndo = (state: TaskState, step: StepState): boolean =>
  (step.ran && !restsOnCopies(state, step)) || finishedEffects(step).length > 0;
const hasUnknown = (step: StepState): boolean => unknownEffects(step).length > 0;

export const hasCleanup = ({ steps, finals }: TaskDefinition): boolean =>
  finals !== undefined || steps.some(({ undo }) => undo);

export class Cleanup {
  readonly #units = new Map<string, Unit>();
  readonly #finals: string[];
  /** The steps that were still to undo when they were last listed, the next one last. */
  #queue: string[] = [];
  /** What the list holds for. Empty while effects are unknown, since settling them changes it. */
  #listedFor: string | undefined;

  constructor(
    private readonly definition: TaskDefinition,
    private readonly task: Recorder,
    private readonly steps: Steps,
  ) {
    this.#finals = (definition.finals ?? []).map(({ name }) => name);
    for (const final of definition.finals ?? [])
      this.#add(final, (context) => final.kind === 'step' && final.run(Object.assign(context, this.#finalFields())));
  }

  /** What ending in this way takes. Undefined if the task can end at once. */
  plan(outcome: Outcome): { undo: boolean } | undefined {
    const undo =
      this.#undoesOn(outcome) && this.#undoable().some((step) => needsUndo(this.task.state, step) || hasUnknown(step));
    return undo || this.#finals.length > 0 ? { undo } : undefined;
  }

  find(id: string): Unit | undefined {
    const known = this.#units.get(id);
    const step = known || !id.startsWith(UNDO) ? undefined : this.task.state.steps.get(id.slice(UNDO.length));
    const { undo, retries, backoff, timeout, limit } = (step && this.steps.find(step.id)?.node.definition) ?? {};
    if (!step || !undo) return known;
    return this.#add({ name: id, retries, backoff, timeout, limit }, (context) => {
      const { item = null, node } = this.steps.find(step.id) as Unit;
      const given = { result: step.outcome?.result ?? null, effects: Object.fromEntries(finishedEffects(step)) };
      const fields = copyOf(node.definition.kind === 'each' ? { ...given, item } : given);
      return undo(Object.assign(context, fields) as UndoContext<Json, Record<string, unknown>, Json>);
    });
  }

  /** Records what follows from the state without any step running. */
  advance(): void {
    const stage = this.#stage();
    if (stage.kind === 'final' && stage.outdated)
      this.task.record({ t: 'reopened', step: stage.id, why: 'the task ends anew', cause: 'person' });
    for (const step of stage.kind === 'settle' ? stage.steps : []) {
      if (step.status !== 'done' && step.blockers === 0) continue;
      for (const effect of unknownEffects(step)) blockUnknown(this.task, step, effect, 'the task came to its end');
    }
  }

  /** The step that could start now. */
  next(): Unit | undefined {
    const { steps, underWay } = this.task.state;
    for (const { status } of underWay) if (status === 'running') return undefined;
    const stage = this.#stage();
    if (stage.kind === 'over') return undefined;
    if (stage.kind === 'settle') {
      const step = stage.steps.find(({ status, blockers }) => status !== 'done' && blockers === 0);
      const unit = step && this.steps.find(step.id);
      if (!unit) return undefined;
      // The body must be given what it was given then, or it could send something else under the same key.
      const same = unit.node.definition.kind !== 'each' || ('item' in unit && unit.hash === step.item);
      return { ...unit, hash: step.item, settles: same ? 'by-body' : 'by-waiting' };
    }
    const step = steps.get(stage.id);
    return !step || (step.status === 'open' && step.blockers === 0) ? this.find(stage.id) : undefined;
  }

  /** How the task ends, once nothing is left to run. */
  get outcome(): Outcome | undefined {
    const stage = this.#stage();
    return stage.kind === 'over' ? stage.outcome : undefined;
  }

  pending(limit: number): { first: string[]; count: number } {
    const { steps } = this.task.state;
    const toUndo = this.#toUndo();
    const finals = this.#finals.filter((id) => toUndo.length > 0 || steps.get(id)?.status !== 'done');
    const first = [...toUndo.slice(-limit).reverse(), ...finals].slice(0, limit);
    return { first, count: toUndo.length + finals.length };
  }

  #add(options: Omit<StepDefinition, 'kind'>, run: (context: StepContext) => unknown): Unit {
    const node: Node = { ...newNode({ ...options, kind: 'step', run }, this.steps.size), open: true };
    const unit = { id: options.name, node };
    this.#units.set(unit.id, unit);
    return unit;
  }

  #finalFields(): { outcome: Outcome | undefined } {
    const { steps, ending } = this.task.state;
    return { outcome: steps.get(this.#toUndo().at(-1) ?? '')?.status === 'failed' ? 'failed' : ending?.outcome };
  }

  #undoesOn(outcome: Outcome): boolean {
    const { undoOn = ['cancel'] } = this.definition;
    if (outcome === 'done' || this.task.state.leftAsIs) return false;
    return this.task.state.undone || undoOn.includes(outcome === 'failed' ? 'failure' : 'cancel');
  }

  #undoable(): StepState[] {
    return [...this.task.state.steps.values()].filter(
      ({ id, cleanup }) => !cleanup && this.steps.find(id)?.node.definition.undo,
    );
  }

  /** The list is kept while it is worked off, so that undoing one step costs the same in a task of any size. */
  #toUndo(): string[] {
    const { steps, ending, revision } = this.task.state;
    if (!ending?.undo || !this.#undoesOn(ending.outcome)) return [];
    const isDone = (id: string): boolean => steps.get(id)?.status === 'done';
    while (this.#queue.length > 0 && isDone(this.#queue.at(-1) as string)) this.#queue.pop();
    if (this.#queue.length > 0 && this.#listedFor === `${ending.since} ${revision}`) return this.#queue;
    const undoable = this.#undoable();
    this.#listedFor = undoable.some(hasUnknown) ? '' : `${ending.since} ${revision}`;
    this.#queue = undoable
      .filter((step) => needsUndo(this.task.state, step) && !isDone(UNDO + step.id))
      .sort((a, b) => a.acted - b.acted)
      .map(({ id }) => UNDO + id);
    return this.#queue;
  }

  #stage(): Stage {
    const { steps, ending } = this.task.state;
    const { outcome, undo, since } = ending as Ending;
    const id = this.#toUndo().at(-1);
    const unknown = undo && this.#listedFor === '' ? this.#undoable().filter(hasUnknown) : [];
    if (unknown.length > 0) return { kind: 'settle', steps: unknown };
    if (id !== undefined && steps.get(id)?.status !== 'failed') return { kind: 'undo', id };
    let failed = id !== undefined;
    let changed = since;
    for (const step of undo ? steps.values() : [])
      if (step.id.startsWith(UNDO)) changed = Math.max(changed, step.began);
    for (const final of this.#finals) {
      const step = steps.get(final);
      if (step?.status !== 'done' && step?.status !== 'failed') return { kind: 'final', id: final, outdated: false };
      if (step.began < changed) return { kind: 'final', id: final, outdated: true };
      failed ||= step.status === 'failed';
    }
    return { kind: 'over', outcome: failed ? 'failed' : outcome };
  }
}
