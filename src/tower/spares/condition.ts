import { dirname, join } from 'node:path';
import { exists } from '../../platform/files';
import { digest } from '../checks/setup-key';
import type { Config } from '../config/schema';
import { pathsOf, readStatus, type Status } from '../git/status';
import type { Context } from '../runtime/context';
import type { Spare } from '../store/spare-records';
import { stampOf } from '../worktrees/contents';
import { takeInventory } from '../worktrees/inventory';
import { gitNamesFor, isLinked } from '../worktrees/links';
import { gitDirOf, gitIn, worktreesFolder } from '../worktrees/location';
import { hasStrangeFiles } from '../worktrees/settle-creation';

// Whether a spare can be used, and whether it can be deleted.

/** The sandbox decides whether an install may share its files with a package cache. */
const SHAPING_SETTINGS = [
  'worktrees.root',
  'worktrees.copy',
  'worktrees.setup',
  'worktrees.inputs',
  'worktrees.ports',
  'sandbox.agents',
  'sandbox.commands',
] as const;

export function settingsDigest(config: Config): string {
  return digest(SHAPING_SETTINGS.map((key) => config[key]));
}

/** Whether it is whole, is in this repository's folder, and was made with today's settings. It starts no git. */
export async function fits(context: Context, spare: Spare): Promise<boolean> {
  return (
    spare.stage !== 'new' &&
    spare.movingTo === undefined &&
    spare.settings === settingsDigest(context.config) &&
    dirname(spare.path) === (await worktreesFolder(context)) &&
    (await isLinked(context, spare))
  );
}

/** A quick look for a person's commits or changes, for a spare that fits. */
export async function isUntouched(context: Context, spare: Spare): Promise<boolean> {
  const status = await readStatus(gitIn(context, spare));
  return isOnItsCommit(spare, status) && wereLeftByTower(spare, pathsOf(status.entries));
}

/** Whether someone may have worked in it. It looks as closely as a teardown does. */
export async function holdsWork(context: Context, spare: Spare): Promise<boolean> {
  const { id, path, head } = spare;
  const [gitName] = await gitNamesFor(context, path);
  const location = gitName === undefined ? undefined : { path, gitName };
  // Git writes the index last, so without one the checkout never finished.
  if (!location || !(await exists(join(gitDirOf(context, location), 'index')))) {
    return hasStrangeFiles(context, { path, start: head });
  }
  const { obstacle, unsaved } = await takeInventory(context, id, location);
  if (obstacle || !(await wereLeftByTower(spare, unsaved))) return true;
  return !isOnItsCommit(spare, await readStatus(gitIn(context, location), 'tracked'));
}

/** The uncommitted files, for the record's `left`. */
export async function stampUncommitted(context: Context, spare: Spare): Promise<Spare['left']> {
  return stampAll(spare, pathsOf((await readStatus(gitIn(context, spare))).entries));
}

function stampAll({ path: root }: Spare, paths: readonly string[]): Promise<Spare['left']> {
  return Promise.all(
    paths.map(async (path): Promise<[string, string]> => [path, (await stampOf(join(root, path))) ?? '']),
  );
}

async function wereLeftByTower(spare: Spare, paths: readonly string[]): Promise<boolean> {
  const left = new Map(spare.left);
  return (await stampAll(spare, paths)).every(([path, stamp]) => left.get(path) === stamp);
}

function isOnItsCommit(spare: Spare, { head = '', branch }: Status): boolean {
  return branch === undefined && [spare.head, spare.movingTo].includes(head);
}
