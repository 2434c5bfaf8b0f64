import { step, type Step } from '../../platform/remedy';
import { RESTORE_OR_SET_ASIDE } from '../model/steps';
import { setAsideDamaged } from '../store/damage';

export interface Problem {
  code: string;
  detail: string;
  remedy: readonly Step[];
  missionId?: string;
}

/** A problem, and the repair for it where one loses nothing. The repair returns what it did, if anything. */
export type Diagnosis = Problem & { repair?: () => Promise<string | undefined> };

export const RUN_FSCK = step('Run `git fsck`, and fix what it names.');

export function fileDamaged(detail: string, repair: () => Promise<string>): Diagnosis {
  return { code: 'file-damaged', detail, remedy: RESTORE_OR_SET_ASIDE, repair };
}

/** Sets a damaged file aside, and says so. */
export async function setAside(file: string, beside?: string): Promise<string> {
  return `Set the damaged file aside as ${await setAsideDamaged(file, beside)}.`;
}
