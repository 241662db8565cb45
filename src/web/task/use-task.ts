import type { TaskView } from '../api/types.ts';
import { type Loaded, theTask, useLoad } from '../api/use-load.ts';
import { useSession } from '../session.ts';

/** The task, kept up to date. `every` is for what the stream doesn't tell of, such as its issue in a tracker. */
export function useTask(id: string, every?: number): Loaded<TaskView> {
  const { client } = useSession();
  return useLoad(id, (signal) => client.get<TaskView>(`/tasks/${id}`, {}, signal), { ...theTask(id), every });
}
