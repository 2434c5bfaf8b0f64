import { dirname, join } from 'node:path';
import { exists } from '../../platform/files';
import { digest } from '../checks/setup-key';
import type { Config } from '../config/schema';
import { checkedOutBranch, headCommit } from '../git/refs';
import { pathsOf, readStatus } from '../git/status';
import type { Context } from '../runtime/context';
import type { Spare } from '../store/spare-records';
import { stampOf } from '../worktrees/contents';
import { editedCopies } from '../worktrees/copies';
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
    spare.stage !== 'removing' &&
    spare.movingTo === undefined &&
    spare.settings === settingsDigest(context.config) &&
    dirname(spare.path) === (await worktreesFolder(context)) &&
    (await isLinked(context, spare))
  );
}

/** A quick look for a person's commits or changes, in a spare that fits. */
export async function isUntouched(context: Context, spare: Spare): Promise<boolean> {
  const [{ head, branch, entries }, copies] = await Promise.all([
    readStatus(gitIn(context, spare)),
    editedCopies(context, spare, spare.id),
  ]);
  return branch === undefined && head === spare.head && areItsOwn(spare, [...pathsOf(entries), ...copies]);
}

/**
 * Looks as closely as a teardown does, also where the folder has gone and git still has its commits. Undefined if
 * someone may have worked in the spare. Otherwise its uncommitted files, which are then its commands' doing.
 */
export async function uncommittedIfUntouched(context: Context, spare: Spare): Promise<string[] | undefined> {
  const { id, path, head, movingTo, stage, ownClones } = spare;
  const [gitName] = await gitNamesFor(context, path);
  // Git writes the index last, so without one the checkout never finished.
  if (gitName === undefined || !(await exists(join(gitDirOf(context, { path, gitName }), 'index')))) {
    return (await exists(path)) && (await hasStrangeFiles(context, { path, start: head })) ? undefined : [];
  }
  const location = { path, gitName };
  const gitDir = gitDirOf(context, location);
  const git = context.git.at(gitDir, gitDir);
  if ((await checkedOutBranch(git)) !== undefined || ![head, movingTo].includes(await headCommit(git))) {
    return undefined;
  }

  const { obstacle, unsaved, folder } = await takeInventory(context, id, location);
  const clones = folder?.contents.repositories ?? [];
  if (obstacle && (clones.length === 0 || clones.some((clone) => !ownClones.includes(clone)))) {
    return undefined;
  }
  // Commands that were cut short have left no list of what they wrote.
  const wasCutShort = stage === 'pending' || stage === 'removing';
  return wasCutShort || (await areItsOwn(spare, unsaved)) ? unsaved : undefined;
}

/** What a spare holds beyond its commit, just after Tower's commands have run there. */
export async function takeStock(
  context: Context,
  spare: Spare,
): Promise<Pick<Spare, 'ownFiles' | 'ownClones'>> {
  const { unsaved, folder } = await takeInventory(context, spare.id, spare);
  return { ownFiles: await stampAll(spare, unsaved), ownClones: folder?.contents.repositories ?? [] };
}

function stampAll({ path: root }: Spare, paths: readonly string[]): Promise<Spare['ownFiles']> {
  return Promise.all(
    paths.map(async (path): Promise<[string, string]> => [path, (await stampOf(join(root, path))) ?? '']),
  );
}

async function areItsOwn(spare: Spare, paths: readonly string[]): Promise<boolean> {
  const own = new Map(spare.ownFiles);
  return (await stampAll(spare, paths)).every(([path, stamp]) => own.get(path) === stamp);
}
