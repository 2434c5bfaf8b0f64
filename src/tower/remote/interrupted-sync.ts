import { exists } from '../../platform/files';
import type { Step } from '../../platform/remedy';
import { REPAIR } from '../model/steps';
import type { Context } from '../runtime/context';
import { gitLock, ifFree } from '../runtime/locks';
import { intentFile, settleSync } from './sync';

interface InterruptedSync {
  code: 'interrupted';
  detail: string;
  remedy: Step[];
  repair: () => Promise<string>;
}

/** For doctor: a sync whose process died while it moved the base. */
export async function interruptedSync(context: Context): Promise<InterruptedSync[]> {
  const lock = gitLock(context);
  if (!(await exists(intentFile(context))) || (await lock.status())?.alive) return [];
  const repair = async (): Promise<string> => {
    await ifFree(context, lock, settleSync);
    return 'Settled the interrupted sync. What it replaced is under refs/tower/rescue.';
  };
  return [{ code: 'interrupted', detail: 'A sync was cut short.', remedy: [REPAIR], repair }];
}
