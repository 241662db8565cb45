import type { TaskType } from '../steps/define/definition.ts';
import agent from './agent/index.ts';
import checklist from './checklist/index.ts';
import weeklyReport from './weekly-report/index.ts';

export const builtInTypes: readonly TaskType[] = [weeklyReport, agent, checklist];
