import { z } from 'zod';
import type { Json } from '../../checkpoint/records.ts';
import { checkStep, checkType } from './check-definition.ts';
import type { FinallyContext, ItemContext, StepContext, Stored, TurnContext, UndoContext } from './context.ts';
import type { StepDefinition, StepOptions, TaskDefinition, TaskType, TypeOptions } from './definition.ts';
import type { WorkerStep } from './worker-step.ts';

type Names<Results> = keyof Results & string;
type Lists<Results> = {
  [Name in Names<Results>]: Results[Name] extends readonly unknown[] ? Name : never;
}[Names<Results>];
type ItemOf<List> = List extends readonly (infer Item)[] ? Item : never;
type Needs<Need> = { needs?: readonly Need[] };
type Turn<State, Done> = { again: State; done?: undefined } | { done: Done; again?: undefined };
type Then<Given, Input, Results, Name extends string, Result> = TaskChain<
  Given,
  Input,
  Results & { [Key in Name]: Result },
  Result
>;

type Options<Input, Results, Result> = StepOptions<Input, Result, UndoContext<Input, Results, Result>>;

type Tolerance = number | `${number}%`;
/** An item whose failure was tolerated yields null. */
type Yields<Result, Tolerate> = (Stored<Result> | ([Tolerate] extends [never] ? never : null))[];

/** `undo` has no item if the list no longer has it. */
interface EachOptions<Input, Results, Item, Result, Tolerate>
  extends StepOptions<Input, Result, UndoContext<Input, Results, Result> & { item: Item | null }> {
  /** By default the item itself if it is a string or a number, else its index. */
  key?: (item: Item, index: number) => string | number;
  concurrency?: number;
  /** This many items, or this share of them, may fail. */
  tolerate?: Tolerate;
}

/**
 * Each call returns a longer chain and leaves this one as it is. `Seen` is the result as `summary` and `verify` declare
 * it: they come before the body, so typing them from `Result` would fix it as `unknown` before the body is read.
 */
export interface TaskChain<Given, Input, Results, Last> extends TaskType<Given, Last> {
  step<Name extends string, Result>(
    name: Name,
    run: (context: StepContext<Input, Results>) => Result | Promise<Result>,
  ): Then<Given, Input, Results, Name, Stored<Result>>;
  step<Name extends string, Result, Need extends Names<Results> = Names<Results>, Seen = unknown>(
    name: Name,
    options: Needs<Need> & Options<Input, Pick<Results, Need>, Seen>,
    run: (context: StepContext<Input, Pick<Results, Need>>) => Result | Promise<Result>,
  ): Then<Given, Input, Results, Name, Stored<Result>>;

  /** One step for each item of an earlier step's result. */
  each<
    Name extends string,
    Over extends Lists<Results>,
    Result,
    Need extends Names<Results> = Names<Results>,
    Seen = unknown,
    Tolerate extends Tolerance = never,
  >(
    name: Name,
    options: { over: Over } & Needs<Need> &
      EachOptions<Input, Pick<Results, Need>, ItemOf<Results[Over]>, Seen, Tolerate>,
    run: (context: ItemContext<Input, Pick<Results, Need>, ItemOf<Results[Over]>>) => Result | Promise<Result>,
  ): Then<Given, Input, Results, Name, Yields<Result, Tolerate>>;
  /** One step for each item of a list in the input. */
  each<
    Name extends string,
    Item,
    Result,
    Need extends Names<Results> = Names<Results>,
    Seen = unknown,
    Tolerate extends Tolerance = never,
  >(
    name: Name,
    options: { over: (input: Input) => readonly Item[] } & Needs<Need> &
      EachOptions<Input, Pick<Results, Need>, NoInfer<Item>, Seen, Tolerate>,
    run: (context: ItemContext<Input, Pick<Results, Need>, Item>) => Result | Promise<Result>,
  ): Then<Given, Input, Results, Name, Yields<Result, Tolerate>>;

  /** One step for each turn, until a turn returns `{ done }`. */
  loop<
    Name extends string,
    State,
    Done,
    Need extends Names<Results> = Names<Results>,
    Seen = { again?: State; done?: unknown },
  >(
    name: Name,
    options: { start: State; max?: number } & Needs<Need> & Options<Input, Pick<Results, Need>, Seen>,
    run: (
      context: TurnContext<Input, Pick<Results, Need>, State>,
    ) => Turn<NoInfer<State>, Done> | Promise<Turn<NoInfer<State>, Done>>,
  ): Then<Given, Input, Results, Name, Stored<[Done] extends [undefined] ? null : Exclude<Done, undefined>>>;

  /** Steps that an outside worker does and reports with `complete`. They go by their bare names. */
  outside<Name extends string>(
    name: Name,
    options: { steps: (input: Input) => readonly WorkerStep[] } & Needs<Names<Results>> &
      Pick<StepOptions<Input, Json>, 'verify' | 'ifStale' | 'summary' | 'when'>,
  ): Then<Given, Input, Results, Name, Json[]>;

  /** Runs when the task ends in any way, after the undoing. It doesn't change the result. */
  finally(
    name: string,
    run: (context: FinallyContext<Input, Results>) => unknown,
  ): TaskChain<Given, Input, Results, Last>;
  finally(
    name: string,
    options: Pick<StepOptions<Input, unknown>, 'retries' | 'backoff' | 'timeout' | 'limit' | 'summary'>,
    run: (context: FinallyContext<Input, Results>) => unknown,
  ): TaskChain<Given, Input, Results, Last>;
}

type Header = Omit<TaskDefinition, 'steps'>;

/** Links point backwards, so that adding a step costs the same however long the chain is. */
class Chain {
  #definition: TaskDefinition | undefined;

  constructor(
    private readonly header: Header,
    private readonly last?: { step: StepDefinition; before: Chain },
  ) {}

  get name(): string {
    return this.header.name;
  }

  get definition(): TaskDefinition {
    if (!this.#definition) {
      const steps: StepDefinition[] = [];
      for (let link = this.last; link; link = link.before.last) steps.push(link.step);
      this.#definition = checkType({ ...this.header, steps: steps.reverse() });
    }
    return this.#definition;
  }

  step(name: string, options: unknown, run?: unknown): Chain {
    return run === undefined ? this.#add('step', name, {}, options) : this.#add('step', name, options, run);
  }

  each(name: string, options: unknown, run: unknown): Chain {
    return this.#add('each', name, options, run);
  }

  loop(name: string, options: unknown, run: unknown): Chain {
    return this.#add('loop', name, options, run);
  }

  outside(name: string, options: unknown): Chain {
    return this.#add('outside', name, options, undefined);
  }

  finally(name: string, options: unknown, run?: unknown): Chain {
    const final = checkStep(this.name, 'finally', name, run === undefined ? {} : options, run ?? options);
    return new Chain({ ...this.header, finals: [...(this.header.finals ?? []), final] }, this.last);
  }

  #add(kind: StepDefinition['kind'], name: string, options: unknown, run: unknown): Chain {
    return new Chain(this.header, { step: checkStep(this.name, kind, name, options, run), before: this });
  }
}

type NoInput = z.ZodObject<Record<never, never>>;

/** Starts the declaration of a task type. */
export function task<Schema extends z.ZodType = NoInput, Input = z.output<Schema>>(
  name: string,
  options: { input?: Schema } & TypeOptions<z.output<Schema>, Input> = {},
): TaskChain<z.input<Schema>, Stored<Input>, Record<never, never>, null> {
  const header = { ...options, name, input: options.input ?? z.object({}) } as unknown as Header;
  return new Chain(header) as unknown as TaskChain<z.input<Schema>, Stored<Input>, Record<never, never>, null>;
}
