type Write = (fieldsOrMessage: object | string, message?: string) => void;

/** The part of pino that the engine uses. An error goes under `err`. */
export interface Log {
  debug: Write;
  info: Write;
  warn: Write;
  error: Write;
}

const nothing: Write = () => {};
export const silentLog: Log = { debug: nothing, info: nothing, warn: nothing, error: nothing };
