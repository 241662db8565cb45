import type { FileEntry, Report, TaskView } from '../api/types.ts';
import { type Loaded, useLoad } from '../api/use-load.ts';
import { readFile } from '../files/read.ts';
import { useSession } from '../session.ts';
import { useFiles } from '../task/task-file.tsx';

export type Line = (Report['items'][number] | NonNullable<Report['check']>[number]) &
  Partial<Report['items'][number] & NonNullable<Report['check']>[number]>;

interface Input {
  folder?: string;
  approve?: unknown;
  deliver?: string[];
}

export const inputOf = (task: TaskView): Input => Object(task.input);

/** Below materials/; empty for all of it. */
export const folderOf = (task: TaskView): string => (inputOf(task).folder ?? '').replace(/^\.$/, '');

function parsed(text: string): Report | 'spoilt' {
  try {
    const report: Report = JSON.parse(text);
    const sound = [...report.items, ...(report.check ?? [])].every(({ text, source }) => text && source.file);
    return sound && report.coverage.read ? report : 'spoilt';
  } catch {
    return 'spoilt';
  }
}

/** report.json as it stands, and the draft beside it. */
export function useReport({ id }: TaskView): { loaded: Loaded<Report | 'unwritten' | 'spoilt'>; draft?: FileEntry } {
  const { client } = useSession();
  const { data: listed, error } = useFiles(id);
  const [json, draft] = ['report.json', 'report.md'].map((name) => listed?.files.find(({ path }) => path === name));
  const loaded = useLoad(JSON.stringify([json, !listed]), async (signal) => {
    if (!json) return listed && 'unwritten';
    return parsed(await (await readFile(client, `/tasks/${id}/files/report.json`, signal)).blob.text());
  });
  return { loaded: { data: loaded.data, error: error ?? loaded.error }, draft };
}
