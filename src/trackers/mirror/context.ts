import type { Actor, Users } from '../../base/roles.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { ServiceContext } from '../../checkpoint/store/service.ts';
import type { ActionName } from '../../steps/views/action-table.ts';
import type { TaskView } from '../../steps/views/schema.ts';

/** What mirrors need of their daemon. */
export interface MirrorContext extends ServiceContext {
  daemonId: string;
  tasks: {
    types(): { name: string }[];
    get(id: string): Promise<TaskView>;
    wait(id: string, ms: number): Promise<TaskView>;
    /** The same `request` again does nothing more. */
    act(id: string, action: ActionName, body: unknown, actor: Actor, request?: string): Promise<TaskView>;
  };
  users(): Users | undefined;
  secrets(): Secrets;
}
