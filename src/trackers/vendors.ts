import type { TrackerConfig } from './config.ts';
import { gitHost } from './git-host.ts';
import type { Vendor } from './vendor.ts';

type Open = (name: string, config: TrackerConfig, signal: AbortSignal) => Vendor;

const VENDORS: Record<TrackerConfig['kind'], Open> = { github: gitHost, gitea: gitHost };

export const vendorOf: Open = (name, config, signal) => VENDORS[config.kind](name, config, signal);
