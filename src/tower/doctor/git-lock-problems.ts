import type { Stats } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { sleep, systemClock } from '../../platform/clock';
import { entryAt } from '../../platform/files';
import { FileLock } from '../../platform/lock';
import { listFirstFew, phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { possibleOwners } from '../../platform/running-gits';
import { gitDirAt, listWorktrees } from '../git/worktrees';
import { REPAIR } from '../model/steps';
import { type Context, waiterOf } from '../runtime/context';
import { readCheckRecords } from '../store/check-records';
import { gitDirOf } from '../worktrees/location';
import { submoduleGitDirs } from '../worktrees/submodules';
import type { Diagnosis } from './problem';

interface Found {
  path: string;
  stats: Stats;
}

/** Other tools keep locks of their own at the top of a git folder, so only git's names count there. */
const TOP_LEVEL_LOCK =
  /^((index|[A-Z_]+|packed-refs|config|config\.worktree|shallow)\.lock|packed-refs\.new)$/;
const FOLDERS_WITH_LOCKS = ['refs', 'logs', 'reftable', 'info'];
/** A git at work holds most locks for less than this. */
const SECOND_LOOK_MS = 300;

/** Git's own lock files that stay. Those that a running git may own are left out while Tower itself is at work. */
export async function gitLockProblems(context: Context, isTowerAtWork: boolean): Promise<Diagnosis[]> {
  const locks = (await Promise.all((await gitDirs(context)).map(locksIn))).flat();
  if (locks.length === 0) return [];
  const before = await ownersOf(context, locks);
  await sleep(systemClock, SECOND_LOOK_MS);
  const after = await ownersOf(context, locks);

  const problems: Diagnosis[] = [];
  for (const lock of locks) {
    if (!(await isUnchanged(lock))) continue;
    // The owner of a lock that has stayed was running at both looks.
    const owners = after && before?.get(lock.path)?.filter((pid) => after.get(lock.path)?.includes(pid));
    if (owners?.length === 0) {
      problems.push({
        code: 'stale-git-lock',
        detail: `A git that no longer runs left ${lock.path}.`,
        remedy: [REPAIR],
        repair: () => remove(context, lock),
      });
    } else if (!isTowerAtWork) {
      const who = owners ? `process ${listFirstFew(owners.map(String))}` : 'a git that Tower cannot see';
      problems.push({
        code: 'git-lock-held',
        detail: `${lock.path} may be held by ${who}.`,
        remedy: [step(phrase('Let that git finish, or end it. If none runs, delete {0}.', lock.path))],
      });
    }
  }
  return problems;
}

/** Those of the checkout, of Tower's worktrees and of their submodules. Other problems report what cannot be read here. */
async function gitDirs(context: Context): Promise<string[]> {
  const { repository, store } = context;
  const missions = await store.read().then(
    ({ state }) => state.missions,
    () => [],
  );
  const worktrees = [
    ...missions.flatMap(({ worktree }) => worktree ?? []),
    ...(await readCheckRecords(repository).catch(() => [])),
  ];
  const ofCheckout = repository.isBare ? [await gitDirAt(repository.checkout)] : [];
  const own = [repository.commonDir, ...ofCheckout, ...worktrees.map((each) => gitDirOf(context, each))];
  const ofSubmodules = await Promise.all(own.map((gitDir) => submoduleGitDirs(gitDir).catch(() => [])));
  return [...new Set([...own, ...ofSubmodules.flat()])];
}

async function locksIn(gitDir: string): Promise<Found[]> {
  const list = async (folder: string, recursive: boolean, pattern: RegExp): Promise<string[]> => {
    const names = await readdir(folder, { recursive }).catch(() => []);
    return names.filter((name) => pattern.test(name)).map((name) => join(folder, name));
  };
  const paths = await Promise.all([
    list(gitDir, false, TOP_LEVEL_LOCK),
    ...FOLDERS_WITH_LOCKS.map((name) => list(join(gitDir, name), true, /\.lock$/)),
  ]);
  const found = await Promise.all(paths.flat().map(async (path) => ({ path, stats: await entryAt(path) })));
  return found.filter((lock): lock is Found => lock.stats?.isFile() ?? false);
}

/** Undefined where the running processes cannot be listed. */
async function ownersOf(
  { git, repository }: Context,
  locks: Found[],
): Promise<Map<string, number[]> | undefined> {
  try {
    const folders = [
      repository.commonDir,
      repository.checkout,
      ...(await listWorktrees(git)).map(({ path }) => path),
    ];
    return await possibleOwners(
      locks.map(({ path, stats }) => ({ path, uid: stats.uid })),
      folders,
    );
  } catch {
    return undefined;
  }
}

async function isUnchanged({ path, stats }: Found): Promise<boolean> {
  const now = await entryAt(path);
  return now?.ino === stats.ino && now.ctimeMs === stats.ctimeMs;
}

async function remove(context: Context, lock: Found): Promise<string> {
  // Two doctors must not both remove it: the second would remove the lock of the git that came next.
  const guard = new FileLock(join(context.repository.stateDir, 'git-repair.lock'));
  await guard.removeIfDead();
  return guard.hold(async () => {
    if (!(await isUnchanged(lock))) return `${lock.path} has gone meanwhile.`;
    await rm(lock.path, { force: true });
    return `Removed ${lock.path}, which no running git owns.`;
  }, waiterOf(context));
}
