// What runs next. It does no I/O: it reads the state, and says through records what follows from it.

import { fingerprint, measureList } from '../../checkpoint/json.ts';
import { turnsPassed } from '../../checkpoint/old-turns.ts';
import type { Json } from '../../checkpoint/records.ts';
import type { StepState } from '../../checkpoint/task-state.ts';
import type { TaskDefinition } from '../define/definition.ts';
import { Cleanup, hasCleanup } from './cleanup.ts';
import { finish, outdate, outdateDependents, statesOf, substance } from './invalidate.ts';
import { buildNodes, dependsOn, expand, type Node, STEP_LIMIT, TOO_MANY_STEPS, turnOf, type Unit } from './nodes.ts';
import type { Recorder } from './recorder.ts';
import { tolerateFailures } from './tolerate.ts';

type Turn = { again?: Json; done?: Json };

const stands = (step: StepState | undefined): step is StepState => step?.status === 'done' && step.blockers === 0;

/**
 * It keeps cursors, so that finishing one step costs the same in a task of any size, and starts again from the top
 * only when the state's `revision` says that something finished has come undone.
 */
export class Agenda {
  readonly nodes: Node[];
  /** The nodes that do not stand for exactly one step. */
  readonly composites: Node[];
  /** Open and not yet settled. */
  readonly active = new Set<Node>();
  readonly outside: Node | undefined;
  /** Undefined if the type has no `undo` and no `finally`, and the task is not ending by older code that had. */
  readonly cleanup: Cleanup | undefined;
  private readonly task: Recorder;
  readonly #byName: Map<string, Node>;
  /** Nodes before this one are settled. */
  settledTo = 0;
  #revision = -1;
  #revivals = -1;

  constructor(
    readonly definition: TaskDefinition,
    task: Recorder,
    /** The longest JSON that the store takes as a task's result. */
    private readonly longestResult = Number.POSITIVE_INFINITY,
  ) {
    const { state, now, guard } = task;
    // Once the task is ending, its other steps are read for their results and items, and stay as they are.
    this.task = { state, now, guard, record: (record) => void (state.ending || task.record(record)) };
    this.#byName = buildNodes(definition, task);
    this.nodes = [...this.#byName.values()];
    this.composites = this.nodes.filter((node) => node.definition.kind !== 'step' || node.omitted);
    this.outside = this.composites.find((node) => node.definition.kind === 'outside' && !node.omitted);
    if (state.ending || hasCleanup(definition))
      this.cleanup = new Cleanup(definition, task, { size: this.nodes.length, find: (id) => this.#withItem(id) });
    this.#reset();
  }

  get complete(): boolean {
    return this.settledTo === this.nodes.length;
  }

  node(name: string): Node | undefined {
    return this.#byName.get(name);
  }

  /** Settles what is finished, and opens what that makes possible. */
  advance(): void {
    const { state } = this.task;
    do {
      if (this.#revision !== state.revision) this.#reset();
      // A Set's iterator also visits what is added on the way.
      for (const node of this.active) {
        const finished = this.#finished(node);
        if (this.#revision !== state.revision) break;
        if (finished) this.#settle(node);
      }
    } while (this.#revision !== state.revision);
    if (state.ending) this.cleanup?.advance();
  }

  /** Steps that could start now. `busy` counts a node's running steps. */
  *startable(busy: (node: Node) => number): Generator<Unit> {
    const { state } = this.task;
    if (state.ending) {
      const unit = this.cleanup?.next();
      if (unit && busy(unit.node) === 0) yield unit;
      return;
    }
    if (this.#revivals !== state.revivals) for (const node of this.active) node.triedTo = node.finishedTo;
    this.#revivals = state.revivals;
    for (const node of this.active) {
      const step = node.definition;
      if (step.kind === 'outside' || node.fault !== undefined) continue;
      if (step.kind !== 'each') {
        const unit = step.kind === 'loop' ? turnOf(node, node.finishedTo + 1) : { id: step.name, node };
        if (busy(node) === 0 && this.#free(unit)) yield unit;
        continue;
      }
      for (let at = node.triedTo; busy(node) < (step.concurrency ?? 1); at++) {
        const unit = node.items?.[at];
        if (!unit) break;
        if (this.#free(unit)) yield unit;
        if (at === node.triedTo && !this.#free(unit)) node.triedTo++;
      }
    }
  }

  /** The step of this name, if the task has or may come to have one. An `each` or `loop` as a whole counts. */
  find(id: string): Unit | undefined {
    return this.#find(id) ?? this.cleanup?.find(id);
  }

  #withItem(id: string): Unit | undefined {
    const node = this.#find(id)?.node;
    if (this.task.state.ending && node?.definition.kind === 'each' && !node.items && node.fault === undefined)
      expand(node, this.task, this.resultOf);
    return this.#find(id);
  }

  #find(id: string): Unit | undefined {
    const worker = this.outside?.itemsById?.get(id);
    if (worker) return worker;
    const whole = this.#byName.get(id);
    if (whole) return whole.omitted || whole === this.outside ? undefined : { id, node: whole };
    const [, name = '', turn] = /^([^[#]+)(?:#([1-9]\d{0,6})|\[.*])$/s.exec(id) ?? [];
    const node = this.#byName.get(name);
    if (node?.definition.kind === 'loop') return turn ? turnOf(node, Number(turn)) : undefined;
    if (node?.definition.kind !== 'each' || turn) return undefined;
    const recorded = this.task.state.steps.get(id);
    return node.itemsById?.get(id) ?? (recorded && { id, node, hash: recorded.item });
  }

  /** Whether `one` comes after `other`: by what needs what, and otherwise by which first appeared. */
  isLater(one: StepState, other: StepState): boolean {
    const [a, b] = [one, other].map(({ id }) => this.find(id)?.node);
    if (a && b && (dependsOn(a, b) || dependsOn(b, a))) return a.index > b.index;
    return one.order > other.order;
  }

  /** Whether all that a running step was given still stands. */
  supports({ id, node, turn }: Unit): boolean {
    if (this.task.state.ending) return true;
    if (!this.active.has(node)) return false;
    return turn === undefined ? (node.itemsById?.has(id) ?? true) : turn === node.finishedTo + 1;
  }

  resultOf = (name: string): Json => {
    const node = this.#byName.get(name);
    if (!node || node.omitted) return null;
    const whole = this.#whole(node);
    if (whole?.status === 'done') return whole.outcome?.result ?? null;
    if (node.definition.kind === 'loop') return this.turnResult(node, node.finishedTo + 1)?.done ?? null;
    return node.items?.map((unit) => this.task.state.steps.get(unit.id)?.outcome?.result ?? null) ?? null;
  };

  turnResult(node: Node, turn: number): Turn | undefined {
    const step = this.task.state.steps.peek(turnOf(node, turn).id);
    return stands(step) ? (step.outcome?.result as Turn) : undefined;
  }

  /** The record under the node's own name: a plain step's, or that of an `each` or `loop` that failed or was skipped whole. */
  #whole(node: Node): StepState | undefined {
    return node.itemsById?.has(node.definition.name) ? undefined : this.task.state.steps.get(node.definition.name);
  }

  #free({ id }: Unit): boolean {
    const step = this.task.state.steps.get(id);
    return !step || ((step.status === 'open' || step.status === 'dropped') && step.blockers === 0);
  }

  #reset(): void {
    this.#revision = this.task.state.revision;
    this.active.clear();
    this.settledTo = 0;
    for (const node of this.nodes) {
      const step = node.definition;
      Object.assign(node, { open: false, settled: false, finishedTo: 0, triedTo: 0 });
      if (step.kind === 'step' || node.omitted) continue;
      if (!node.fault?.startsWith('when()')) node.fault = undefined;
      node.items = node.itemsById = node.setbacks = undefined;
      const fromInput = step.kind === 'outside' || (step.kind === 'each' && typeof step.over !== 'string');
      if (fromInput) expand(node, this.task, this.resultOf);
    }
    for (const node of this.nodes) if (node.index === 0 || node.needs?.length === 0) this.#open(node);
  }

  #open(node: Node): void {
    if (node.open) return;
    node.open = true;
    this.active.add(node);
  }

  #settle(node: Node): void {
    node.settled = true;
    this.active.delete(node);
    for (const next of node.dependents) if (next.needs?.every((need) => need.settled)) this.#open(next);
    while (this.nodes[this.settledTo]?.settled) this.settledTo++;
    const next = this.nodes[this.settledTo];
    if (next) this.#open(next);
  }

  #finished(node: Node): boolean {
    if (node.omitted) return true;
    const { kind, name } = node.definition;
    const whole = this.#whole(node);
    if (whole?.status === 'done') {
      return (
        whole.blockers === 0 &&
        (kind === 'step' || this.#close(node, fingerprint(substance(whole.outcome)), () => false))
      );
    }
    const finished = kind === 'loop' ? this.#turnsFinished(node) : kind !== 'step' && this.#itemsFinished(node);
    if (node.fault !== undefined && whole?.status !== 'failed')
      this.task.record({ t: 'failed', step: name, message: node.fault });
    return finished;
  }

  #itemsFinished(node: Node): boolean {
    const { steps } = this.task.state;
    if (!node.items && node.fault === undefined) {
      expand(node, this.task, this.resultOf);
      if (node.fault === undefined) this.#reconcile(node);
    }
    const { items } = node;
    if (!items || node.fault !== undefined) return false;
    if (!this.task.state.ending) tolerateFailures(this.task, node, (unit, done) => finish(this.task, this, unit, done));
    while (node.finishedTo < items.length && stands(steps.get(items[node.finishedTo]?.id ?? ''))) node.finishedTo++;
    if (node.finishedTo < items.length) return false;
    const { hash, length } = measureList(items, ({ id }) => [id, substance(steps.get(id)?.outcome) as Json]);
    if (length > this.longestResult && this.nodes.findLast(({ omitted }) => !omitted) === node) {
      node.fault = `The results of "${node.definition.name}" come to ${Math.round(length / 2 ** 20)} MiB, too much to be the task's result. Add a last step that returns less, and retry.`;
      return false;
    }
    return this.#close(node, hash, (step) => node.itemsById?.has(step.id) ?? false);
  }

  /** Brings what is on record into line with a list that may have changed. */
  #reconcile(node: Node): void {
    for (const step of this.task.state.groups.get(node.definition.name)?.members ?? []) {
      const unit = node.itemsById?.get(step.id);
      if (!unit) this.#drop(step, 'its item is no longer in the list');
      else if (unit.hash !== step.item && (step.startedAt || step.outcome)) {
        outdate(this.task, node, step, 'its item has changed');
      }
    }
  }

  #turnsFinished(node: Node): boolean {
    if (node.definition.kind !== 'loop' || node.fault !== undefined) return false;
    const { name, max = Number.POSITIVE_INFINITY } = node.definition;
    if (node.finishedTo === 0) node.finishedTo = turnsPassed(this.task.state, name);
    for (
      let turn = this.turnResult(node, node.finishedTo + 1);
      turn;
      turn = this.turnResult(node, node.finishedTo + 1)
    ) {
      if ('done' in turn) {
        const last = node.finishedTo + 1;
        const outcome = this.task.state.steps.get(turnOf(node, last).id)?.outcome;
        return this.#close(
          node,
          fingerprint(substance(outcome)),
          (step) => Number(step.id.slice(name.length + 1)) <= last,
        );
      }
      node.finishedTo++;
    }
    if (node.finishedTo >= max) {
      node.fault = `"${name}" passed its max of ${max} turns without returning { done }. Raise max and retry, or complete it by hand.`;
    } else if (this.task.state.steps.size > STEP_LIMIT) node.fault = TOO_MANY_STEPS;
    return false;
  }

  /** An `each` or `loop` is finished. If it had finished before with another yield, its dependents are outdated. */
  #close(node: Node, hash: string, belongs: (step: StepState) => boolean): true {
    const { name } = node.definition;
    const byHand = this.#whole(node)?.status === 'done';
    for (const step of statesOf(this.task, node, !byHand)) {
      const kept = byHand ? step.status === 'done' : belongs(step);
      if (!kept) this.#drop(step, `"${name}" has finished without it`);
    }
    const before = this.task.state.closed.get(name);
    if (before !== hash) this.task.record({ t: 'closed', step: name, print: hash });
    if (before !== hash && before !== undefined) outdateDependents(this.task, this.nodes, node);
    return true;
  }

  #drop(step: StepState, why: string): void {
    if (step.status !== 'dropped') this.task.record({ t: 'dropped', step: step.id, why });
  }
}
