import { mkdir, readdir, realpath, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { CodedError } from '../../platform/errors';
import { exists, unlessMissing } from '../../platform/files';
import { freePort, portRow } from '../../platform/ports';
import { checkOutAsChanges } from '../git/files';
import { findFork } from '../git/fork';
import { requireBase } from '../git/history';
import { branchRef, moveRef } from '../git/refs';
import { readStatus } from '../git/status';
import { checkOutWorktree, type NewWorktree } from '../git/worktrees';
import type { IntentOf, Mission, Worktree } from '../model/records';
import { assertNoIntent, assertOpen, branchName } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import type { Ledger } from '../store/ledger';
import { copyIgnoredFiles } from './copies';
import { gitNameAt, gitNamesFor } from './links';
import { gitDirOf, gitIn, withCheckoutHooks, type WorktreeLocation, worktreePath } from './location';
import { portsInUse, portsOf } from './ports';
import { checkOutScope } from './sparse';
import { initSubmodules } from './submodules';

type Creation = IntentOf<'create'>;

/** Gives a mission its branch and worktree, or leaves no trace. The caller holds the mission's lock. */
export async function createWorktree(context: Context, ledger: Ledger, mission: Mission): Promise<Worktree> {
  const template = context.config['branch.template'];
  const [base, wanted] = [ledger.baseOf(mission), branchName(mission, template)];
  const numbered = template.includes('{id}') ? wanted : branchName(mission, `${template}-{id}`);
  const [path, tips] = await Promise.all([
    freePath(context, mission.id),
    context.history.tips([base, wanted, numbered]),
  ]);
  const branch = tips.has(wanted) ? numbered : wanted;
  if (tips.has(branch)) {
    throw new CodedError('git-failed', `A branch ${branch} exists already. Rename it, then try again.`);
  }
  const start = mission.origin?.commit ?? requireBase(tips, base).commit;
  const creation: Creation = { kind: 'create', path, branch, start };
  await update(context, (current) => {
    const claimed = current.mission(mission.id);
    assertOpen(claimed);
    assertNoIntent(claimed);
    claimed.intent = creation;
  });
  try {
    const location = await addWorktree(context, { path, start, newBranch: branch });
    await checkOutScope(context, location, mission.scope);
    if (mission.origin?.files) await checkOutAsChanges(gitIn(context, location), mission.origin.files);
    return await recordWorktree(context, mission.id, creation, location);
  } catch (error) {
    await rollBack(context, mission.id, creation);
    throw error;
  }
}

/** Where the worktree of this name belongs, with every link resolved. */
export async function pathFor(context: Context, name: string): Promise<string> {
  const parent = dirname(worktreePath(context, name));
  await mkdir(parent, { recursive: true }).catch((cause: unknown) => {
    throw new CodedError(
      'config-invalid',
      `${parent} cannot be created. Set worktrees.root to a writable folder.`,
      { cause },
    );
  });
  return join(await realpath(parent), name);
}

export async function freePath(context: Context, name: string): Promise<string> {
  const path = await pathFor(context, name);
  if (!(await exists(path))) return path;
  throw new CodedError('git-failed', `${path} exists already. Move it away, then try again.`);
}

export async function addWorktree(context: Context, worktree: NewWorktree): Promise<WorktreeLocation> {
  const { path } = worktree;
  // Git reads every worktree's record while it adds one, and fails on a record that is half written.
  await underLock(context, 'worktrees', async (locked) => {
    const git = await withCheckoutHooks(locked, locked.git);
    await checkOutWorktree(git, worktree);
    await initSubmodules(locked, path);
  });
  return { path, gitName: (await gitNameAt(path)) ?? basename(path) };
}

async function recordWorktree(
  context: Context,
  id: string,
  creation: Creation,
  location: WorktreeLocation,
): Promise<Worktree> {
  const baseCommit = await startOf(context, id, creation);
  const setup = context.config['worktrees.setup'].length > 0 ? 'pending' : 'done';
  const ports = context.config['worktrees.ports'];
  await copyIgnoredFiles(context, location, id);
  for (;;) {
    const port = await freePort(await portsInUse(context), ports);
    const recorded = await update(context, (current): Worktree | undefined => {
      const taken = portsOf(current.state.missions.map(({ worktree }) => worktree));
      if (portRow(port, ports).some((each) => taken.has(each))) return undefined;
      const mission = current.mission(id);
      delete mission.intent;
      current.log(mission, `worktree created on ${creation.branch}`);
      return (mission.worktree = { ...location, branch: creation.branch, baseCommit, port, ports, setup });
    });
    if (recorded) return recorded;
  }
}

async function startOf(context: Context, id: string, creation: Creation): Promise<string> {
  const ledger = await context.store.read();
  const mission = ledger.mission(id);
  if (!mission.origin) return creation.start;
  if (mission.origin.start !== undefined) return mission.origin.start;
  const baseTip = (await context.history.baseTip(ledger.baseOf(mission))).commit;
  return (await findFork(context, { baseTip, tip: mission.origin.commit })).commit;
}

/** Removes a worktree that holds nobody's work. */
export async function dropWorktree(context: Context, path: string): Promise<void> {
  await rm(path, { recursive: true, force: true, maxRetries: 5 });
  await forgetWorktree(context, path);
}

/** Removes git's record of a worktree, and leaves its folder alone. */
export async function forgetWorktree(context: Context, path: string): Promise<void> {
  await underLock(context, 'worktrees', async () => {
    for (const gitName of await gitNamesFor(context, path)) {
      await rm(gitDirOf(context, { path, gitName }), { recursive: true, force: true });
    }
  });
}

async function rollBack(context: Context, id: string, { path, branch, start }: Creation): Promise<void> {
  await dropWorktree(context, path);
  if ((await context.history.resolve(branchRef(branch))) === start) {
    await moveRef(context.git, branchRef(branch), { from: start, to: null });
  }
  await update(context, (ledger) => {
    const mission = ledger.mission(id);
    delete mission.intent;
    mission.worktree = null;
  });
}

/** Takes back a worktree that was just made, for an agent that then could not start. */
export async function withdrawWorktree(context: Context, id: string, worktree: Worktree): Promise<void> {
  const creation: Creation = {
    kind: 'create',
    path: worktree.path,
    branch: worktree.branch,
    start: worktree.baseCommit,
  };
  await update(context, (ledger) => {
    ledger.mission(id).intent = creation;
  });
  await settleCreation(context, id, creation);
}

/** After a crash: a worktree in which someone has worked is kept, and any other is rolled back. */
export async function settleCreation(context: Context, id: string, creation: Creation): Promise<void> {
  const [gitName] = await gitNamesFor(context, creation.path);
  const location = gitName === undefined ? undefined : { path: creation.path, gitName };
  if (location && (await holdsWork(context, location, creation))) {
    await recordWorktree(context, id, creation, location);
  } else await rollBack(context, id, creation);
}

async function holdsWork(
  context: Context,
  location: WorktreeLocation,
  { start }: Creation,
): Promise<boolean> {
  // Git writes the index last, so without one the checkout never finished.
  const isCheckedOut =
    (await unlessMissing(readdir(gitDirOf(context, location))))?.includes('index') ?? false;
  if (!isCheckedOut || !(await exists(location.path))) return false;
  const { head, entries } = await readStatus(gitIn(context, location));
  return head !== start || entries.length > 0;
}
