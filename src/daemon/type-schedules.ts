// The schedules that task types declare. From here on they are like the config's.
import { misreadings } from '../schedules/cron.ts';
import { type Schedule, scheduleNameSchema, scheduleSchema } from '../schedules/schema.ts';
import { CONFIG_FILE, type Config } from './config.ts';
import type { Code } from './runners/pool.ts';

/** Throws, with the file and the line, for one that cannot run. */
export function withTypeSchedules(config: Config, { types }: Code): Config {
  const schedules: Record<string, Schedule> = { ...config.schedules };
  for (const [type, { schedule, scheduleLines = {}, file }] of types) {
    if (!schedule) continue;
    const refuse = (key: PropertyKey | undefined, message: string): never => {
      const line = scheduleLines[String(key)] ?? scheduleLines.cron;
      const source = file ? `The task file ${file}${line ? `:${line}` : ''}` : `The task type "${type}"`;
      throw new Error(
        `${source} does not load: schedule${key ? `.${String(key)}` : ''}: ${message.replace(/\.$/, '')}.`,
      );
    };
    const { input, ...rest } = schedule;
    const { data, error } = scheduleSchema.safeParse({ ...rest, task: { type, ...(input && { input }) } });
    const [issue] = error?.issues ?? scheduleNameSchema.safeParse(type).error?.issues ?? [];
    if (issue || !data) return refuse(issue?.path[0], issue?.message ?? '');
    for (const { path, message } of misreadings(data)) refuse(path[0], message);
    if (Object.hasOwn(schedules, type))
      refuse(undefined, `${CONFIG_FILE} has one named "${type}" too. Rename that one`);
    schedules[type] = data;
  }
  return { ...config, schedules };
}
