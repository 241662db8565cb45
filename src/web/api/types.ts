// The page's one door to the daemon's source. Types only: a value from there would bring zod into the bundle.
import type { TaskView } from '../../http/types.ts';

export type * from '../../http/types.ts';
export type { Report, Section } from '../../tasks/weekly-report/report.ts';

export type Json = TaskView['input'];
export type JsonObject = { [key: string]: Json };
export type Phase = TaskView['phase'];
export type Health = TaskView['health'];
export type Block = TaskView['blocked'][number];
export type Evidence = TaskView['done'][number]['evidence'][number];
