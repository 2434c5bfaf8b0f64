import { access, constants, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { freeBytes } from '../../platform/disk';
import { FREE_SPACE, toCodedError } from '../../platform/errors';
import { exists, unlessMissing } from '../../platform/files';
import type { Context } from '../runtime/context';
import { type Diagnosis, fileDamaged, setAside } from './problem';

const FOLDERS = [
  'archive',
  'check-worktrees',
  'locks',
  'missions',
  'prompts',
  'receipts',
  'review-drafts',
  'spares',
];
/** With less, hardly a commit fits. */
const FULL_BELOW_BYTES = 64 * 1024;

/** What keeps Tower from writing in its own folder. */
export async function storeProblems({ repository: { stateDir } }: Context): Promise<Diagnosis[]> {
  if (!(await exists(stateDir))) return [];
  const problems: Diagnosis[] = [];
  if ((await freeBytes(stateDir)) < FULL_BELOW_BYTES) {
    problems.push({
      code: 'disk-unwritable',
      detail: `The disk of ${stateDir} is full.`,
      remedy: [FREE_SPACE],
    });
  }
  await access(stateDir, constants.W_OK).catch((error: unknown) => {
    const { detail, steps } = toCodedError(error);
    problems.push({ code: 'disk-unwritable', detail, remedy: steps });
  });
  for (const folder of FOLDERS.map((name) => join(stateDir, name))) {
    if (!(await exists(folder)) || (await unlessMissing(stat(folder)))?.isDirectory()) continue;
    problems.push(fileDamaged(`${folder} should be a folder.`, () => setAside(folder)));
  }
  return problems;
}
