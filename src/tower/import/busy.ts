import { join } from 'node:path';
import * as z from 'zod';
import { readTextIfPresent } from '../../platform/files';
import { processRefSchema } from '../../platform/lock';
import type { Blocker } from '../model/blockers';
import type { TheirState } from './their-format';

const LOCK_FILES = ['state.lock', 'state.commit.lock', 'git.lock', 'tower.lock'];

/** Tower uses two of the same names. Its locks name a host, and give their time as text. */
const ourLockSchema = processRefSchema.extend({ at: z.string() });

export function busy(detail: string, remedy: string): Blocker {
  return { code: 'dsh-tower-busy', detail, remedy };
}

/** dsh-tower's locks. Only a person can tell whether DSH has ended, so none is ever removed here. */
export async function theirLocks(stateDir: string): Promise<Blocker[]> {
  const blockers: Blocker[] = [];
  for (const file of LOCK_FILES.map((name) => join(stateDir, name))) {
    const text = await readTextIfPresent(file);
    if (text === undefined || isOurLock(text)) continue;
    const remedy = 'Run `/tower off` in DSH and quit it. If the file is still there then, delete it.';
    blockers.push(busy(`dsh-tower holds the lock ${file}.`, remedy));
  }
  return blockers;
}

function isOurLock(text: string): boolean {
  try {
    return ourLockSchema.safeParse(JSON.parse(text)).success;
  } catch {
    return false;
  }
}

export function unfinishedOperations({ mergeIntent, rebaseIntent }: TheirState): Blocker[] {
  return Object.entries({ merge: mergeIntent, rebase: rebaseIntent })
    .filter(([, intent]) => intent)
    .map(([name]) =>
      busy(
        `dsh-tower has an unfinished ${name} (${name}Intent in its state).`,
        `Let it finish, or have dsh-tower run that ${name} again, which settles it. Then import.`,
      ),
    );
}
