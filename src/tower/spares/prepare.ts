import { basename, dirname } from 'node:path';
import { freeBytes } from '../../platform/disk';
import { freePort } from '../../platform/ports';
import { runOwnSetup } from '../checks/setup';
import { setupKey } from '../checks/setup-key';
import { refreshIndex } from '../git/files';
import type { Context } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { hasSpare, readSpare, type Spare, writeSpare } from '../store/spare-records';
import { cannotBeCopied, copyIgnoredFiles } from '../worktrees/copies';
import { addWorktree, freePath } from '../worktrees/create';
import { gitFolderId, gitIn } from '../worktrees/location';
import { portsInUse } from '../worktrees/ports';
import { hasStarted } from './choice';
import { fits, settingsDigest, takeStock } from './condition';
import { underSpareLock } from './lock';
import { moveSpare, openIfUsable } from './move';
import { removeSpare } from './remove';

/** The last of a disk is for people's work. */
const LEAST_FREE_BYTES = 2 ** 30;

/** Sees to it that a mission has a spare at this commit, with its set-up run. False where that was so already. */
export async function prepareSpare(context: Context, id: string, commit: string): Promise<boolean> {
  const { repository } = context;
  const known = await readSpare(repository, id);
  if (known?.head === commit && known.stage !== 'pending' && (await fits(context, known))) return false;
  if (await hasSpare(repository, id)) {
    await underSpareLock(context, id, (locked) => renew(locked, id, commit));
  }
  // If renewing has removed it, a new one takes its place.
  if (await hasSpare(repository, id)) return true;

  // Under the mission's lock, a spawn either has its worktree already or will find this record.
  await underLock(context, id, (locked) => reserve(locked, id, commit));
  await underSpareLock(context, id, (locked) => make(locked, id));
  return true;
}

/** Brings a spare up to date, or removes it if it is of no use. */
async function renew(context: Context, id: string, commit: string): Promise<void> {
  const spare = await readSpare(context.repository, id);
  const isFree = spare && !hasStarted(await context.store.read(), id);
  const usable = isFree && (await openIfUsable(context, spare));
  const moved = usable && (await moveSpare(context, usable, commit));
  await (moved ? finish(context, moved) : removeSpare(context, id));
}

async function reserve(context: Context, id: string, head: string): Promise<void> {
  const { repository, store, config } = context;
  if (hasStarted(await store.read(), id)) return;
  const path = await freePath(context, id);
  if ((await freeBytes(dirname(path))) < LEAST_FREE_BYTES) {
    throw new Error(`The disk of ${path} has less than 1 GiB free.`);
  }
  const ports = config['worktrees.ports'];
  await writeSpare(repository, {
    id,
    path,
    gitName: basename(path),
    madeBy: await gitFolderId(context),
    port: await freePort(await portsInUse(context), ports),
    ports,
    settings: settingsDigest(config),
    stage: 'new',
    head,
    ownFiles: [],
    ownClones: [],
    warnings: [],
  });
}

async function make(context: Context, id: string): Promise<void> {
  const reserved = await readSpare(context.repository, id);
  // A spawn has come first.
  if (!reserved) return;
  const location = await addWorktree(context, { path: reserved.path, start: reserved.head }).catch(
    async (error: unknown) => {
      await removeSpare(context, id);
      throw error;
    },
  );
  await finish(context, { ...reserved, ...location });
}

/** Gives a spare its copies and its set-up if those are due, and records what it then holds. */
async function finish(context: Context, spare: Spare): Promise<void> {
  const { repository, config } = context;
  const { id, head } = spare;
  const record = async (changes: Partial<Spare>): Promise<void> =>
    writeSpare(repository, { ...spare, ...changes, ...(await takeStock(context, spare)) });
  if (spare.stage === 'ready' || spare.stage === 'failed') return record({});

  const environments = await copyIgnoredFiles(context, spare, id);
  await record({ stage: 'pending' });
  const { failure, warnings } =
    config['worktrees.setup'].length > 0
      ? await runOwnSetup(context, id, { ...spare, baseCommit: head })
      : { warnings: [] };
  await refreshIndex(gitIn(context, spare));
  await record({
    stage: failure ? (failure.ended === 'cancelled' ? 'pending' : 'failed') : 'ready',
    setupKey: await setupKey(context, head),
    warnings: [...(environments.length > 0 ? [cannotBeCopied(environments)] : []), ...warnings],
  });
}
