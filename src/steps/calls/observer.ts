interface AttemptInfo {
  id: string;
  type: string;
  step: string;
  attempt: number;
}

/** For metrics and traces. An observer must not throw. */
export interface Observer {
  /** The task took a slot. The function returned is called when it gives the slot up. */
  task?(task: { id: string; type: string }): (phase: string) => void;
  /** Wraps an attempt, and must call `run` once. `run` never rejects. */
  attempt?<Ending extends { kind: 'done' | 'failed' | 'parked' | 'aborted'; error?: unknown }>(
    info: AttemptInfo,
    run: () => Promise<Ending>,
  ): Promise<Ending>;
}
