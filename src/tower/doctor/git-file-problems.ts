import { join } from 'node:path';
import { entryAt, exists, writeAtomic } from '../../platform/files';
import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { brokenRefs, whyUnreadable } from '../git/damage';
import { branchRef } from '../git/refs';
import { renewIndex } from '../git/sparse';
import { gitDirAt } from '../git/worktrees';
import type { Worktree } from '../model/records';
import { REPAIR } from '../model/steps';
import type { Context } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import { gitDirOf, gitIn } from '../worktrees/location';
import { type Diagnosis, fileDamaged, RUN_FSCK, setAside } from './problem';

// Git does not wait for the disk with most of its files, so a power cut can leave them empty.

/** The damaged files among those that git keeps for Tower's refs and worktrees. */
export async function damagedGitFiles(context: Context, ledger: Ledger): Promise<Diagnosis[]> {
  const { git, repository } = context;
  const worktrees = ledger.state.missions.flatMap(({ worktree }) => worktree ?? []);
  const problems: Diagnosis[] = [];
  for (const worktree of worktrees) problems.push(...(await emptyFiles(context, worktree)));
  for (const ref of await brokenRefs(git, [
    'refs/tower',
    ...worktrees.map(({ branch }) => branchRef(branch)),
  ])) {
    const file = join(repository.commonDir, ref);
    // Under any name in `refs` it would still be a broken ref.
    const elsewhere = join(repository.stateDir, ref.replaceAll('/', '-'));
    const detail = `${file} names no commit. \`git fsck --lost-found\` finds those that it held.`;
    problems.push(fileDamaged(detail, () => setAside(file, elsewhere)));
  }
  return problems;
}

/** Without these two, git does not know a worktree's git dir for one. */
async function emptyFiles(context: Context, worktree: Worktree): Promise<Diagnosis[]> {
  const gitDir = gitDirOf(context, worktree);
  if (!(await exists(gitDir))) return [];
  const problems: Diagnosis[] = [];
  const contents = { HEAD: `ref: ${branchRef(worktree.branch)}\n`, commondir: '../..\n' };
  for (const [name, content] of Object.entries(contents)) {
    const file = join(gitDir, name);
    if ((await entryAt(file))?.size) continue;
    const repair = (): Promise<string> => writeAtomic(file, content).then(() => `Wrote ${file} again.`);
    problems.push({ ...fileDamaged(`${file} is empty or gone.`, repair), remedy: [REPAIR] });
  }
  return problems;
}

export async function unreadableWorktree(
  context: Context,
  worktree: Worktree,
): Promise<Diagnosis | undefined> {
  const [git, index] = [gitIn(context, worktree), join(gitDirOf(context, worktree), 'index')];
  const hasIndex = await exists(index);
  const fault = hasIndex ? await whyUnreadable(git) : { said: `${index} is gone.`, isIndexAtFault: true };
  if (!fault || (await emptyFiles(context, worktree)).length > 0) return undefined;
  const detail = `Git cannot read ${worktree.path}: ${fault.said}`;
  if (!fault.isIndexAtFault) return { code: 'worktree-damaged', detail, remedy: [RUN_FSCK] };
  return fileDamaged(detail, async () => {
    const aside = hasIndex ? `${await setAside(index)} ` : '';
    await renewIndex(git);
    return `${aside}What was staged now shows as unstaged.`;
  });
}

/** The checkout's index is the user's, so Tower only says what to do. */
export async function unreadableCheckout({ git, repository }: Context): Promise<Diagnosis[]> {
  const fault = await whyUnreadable(git);
  if (!fault) return [];
  const index = join(await gitDirAt(repository.checkout), 'index');
  const remedy = fault.isIndexAtFault
    ? step(phrase('Move {0} away, then run `git reset` there. It keeps your files.', index))
    : RUN_FSCK;
  return [
    {
      code: 'worktree-damaged',
      detail: `Git cannot read ${repository.checkout}: ${fault.said}`,
      remedy: [remedy],
    },
  ];
}
