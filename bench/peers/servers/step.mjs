// The step of a server's task. It runs in another process than the trial, and so reports through a file.
import { renameSync, writeFileSync } from 'node:fs';

const { file, from } = JSON.parse(process.env.BENCH_STOP ?? '{}');

export function step(index) {
  if (!file || index < from) return index;
  writeFileSync(`${file}.part`, JSON.stringify({ index, at: Date.now() }));
  renameSync(`${file}.part`, file);
  return new Promise(() => {});
}
