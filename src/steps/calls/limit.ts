// A limit that all tasks and daemons share, and the permits that attempts hold in it.

export interface Limit {
  concurrency?: number;
  rate?: { count: number; ms: number };
}

export type PermitReply =
  | { kind: 'granted' }
  /** `queued`: `awaitPermit` tells when its turn has come. `later`: it has no place in the queue, and must ask again. */
  | { kind: 'queued' | 'later'; until?: number }
  /** The config has no such limit. */
  | { kind: 'unknown'; names: string[] };

/** `key` names one request among those of a task's stay. */
export interface Permits {
  askForPermit(key: number, limit: string): Promise<PermitReply>;
  /** False if the request was withdrawn, or its limit has gone. */
  awaitPermit(key: number): Promise<boolean>;
  /** Also withdraws a request. One that was not `used` leaves no mark on the rate. */
  returnPermit(key: number, used: boolean): void;
}
