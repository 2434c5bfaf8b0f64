import { access, constants, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { freeBytes } from '../../platform/disk';
import { toCodedError } from '../../platform/errors';
import { exists, unlessMissing } from '../../platform/files';
import { step } from '../../platform/remedy';
import { RESTORE_OR_SET_ASIDE } from '../model/steps';
import type { Context } from '../runtime/context';
import { setAsideDamaged } from '../store/damage';
import type { Diagnosis } from './problem';

const FOLDERS = ['archive', 'check-worktrees', 'locks', 'missions', 'prompts', 'receipts', 'review-drafts'];
/** With less, hardly a commit fits. */
const FULL_BELOW_BYTES = 64 * 1024;

/** What keeps Tower from writing in its own folder. */
export async function storeProblems({ repository: { stateDir } }: Context): Promise<Diagnosis[]> {
  if (!(await exists(stateDir))) return [];
  const problems: Diagnosis[] = [];
  if ((await freeBytes(stateDir)) < FULL_BELOW_BYTES) {
    const remedy = [
      step('The disk is full. Free some space, or remove the worktrees of closed missions.', 'teardown'),
    ];
    problems.push({ code: 'disk-unwritable', detail: `The disk of ${stateDir} is full.`, remedy });
  }
  await access(stateDir, constants.W_OK).catch((error: unknown) => {
    const { detail, steps } = toCodedError(error);
    problems.push({ code: 'disk-unwritable', detail, remedy: steps });
  });
  for (const folder of FOLDERS.map((name) => join(stateDir, name))) {
    if (!(await exists(folder)) || (await unlessMissing(stat(folder)))?.isDirectory()) continue;
    const repair = async (): Promise<string> =>
      `Set the damaged file aside as ${await setAsideDamaged(folder)}.`;
    problems.push({
      code: 'file-damaged',
      detail: `${folder} should be a folder.`,
      remedy: RESTORE_OR_SET_ASIDE,
      repair,
    });
  }
  return problems;
}
