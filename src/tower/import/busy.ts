import { join } from 'node:path';
import * as z from 'zod';
import { readTextIfPresent } from '../../platform/files';
import { processRefSchema } from '../../platform/lock';
import { phrase, type Phrase } from '../../platform/phrase';
import { step, type Step } from '../../platform/remedy';
import type { Blocker } from '../gates/blockers';
import { IMPORT_AGAIN } from '../model/steps';
import type { TheirState } from './their-format';

const LOCK_FILES = ['state.lock', 'state.commit.lock', 'git.lock', 'tower.lock'];

/** Tower uses two of the same names. Its locks name a host, and give their time as text. */
const ourLockSchema = processRefSchema.extend({ at: z.string() });

export function busy(detail: Phrase, firstStep: Step): Blocker {
  return { code: 'dsh-tower-busy', detail, remedy: [firstStep, IMPORT_AGAIN] };
}

/** dsh-tower's locks. Only a person can tell whether DSH has ended, so none is ever removed here. */
export async function theirLocks(stateDir: string): Promise<Blocker[]> {
  const blockers: Blocker[] = [];
  for (const file of LOCK_FILES.map((name) => join(stateDir, name))) {
    const text = await readTextIfPresent(file);
    if (text === undefined || isOurLock(text)) continue;
    const quit = step('Run `/tower off` in DSH and quit it. If the file is still there then, delete it.');
    blockers.push(busy(phrase('dsh-tower holds the lock {0}.', file), quit));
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
        phrase('dsh-tower has an unfinished {0} ({0}Intent in its state).', name),
        step(phrase('Let it finish, or have dsh-tower run that {0} again, which settles it.', name)),
      ),
    );
}
