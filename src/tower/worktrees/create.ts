import { mkdir, realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { CodedError } from '../../platform/errors';
import { exists } from '../../platform/files';
import { freePort, portRow } from '../../platform/ports';
import { findFork } from '../git/fork';
import { lendCryptKeys } from '../git/git-crypt';
import { requireBase } from '../git/history';
import { branchRef, moveRef } from '../git/refs';
import { fillWorktree, gitDirAt, type NewWorktree, registerWorktree } from '../git/worktrees';
import type { IntentOf, Mission, Worktree } from '../model/records';
import { assertNoIntent, assertOpen, branchName } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import type { Ledger } from '../store/ledger';
import { keepReserve } from '../store/reserve';
import { bringBack } from './bring-back';
import { copyIgnoredFiles } from './copies';
import { dropWorktree } from './drop';
import { gitNameAt, gitNamesFor } from './links';
import { gitFolderId, withCheckoutHooks, type WorktreeLocation, worktreePath } from './location';
import { assertWorkExists } from './lost-work';
import { portsInUse, portsOf } from './ports';
import { checkOutScope } from './sparse';
import { initSubmodules } from './submodules';

export type Creation = IntentOf<'create'>;

/** What a worktree brings along that was prepared ahead of its mission. */
type Prepared = Partial<Pick<Worktree, 'port' | 'setup' | 'setupKey'>>;

/** Gives a mission its branch and a new worktree, or leaves no trace. The caller holds the mission's lock. */
export async function createWorktree(context: Context, ledger: Ledger, mission: Mission): Promise<Worktree> {
  const [path, branching] = await Promise.all([
    freePath(context, mission.id),
    planBranch(context, ledger, mission),
  ]);
  return carryOut(context, mission, { path, ...branching }, ({ start, branch }) =>
    addWorktree(context, { path, start, newBranch: branch }),
  );
}

interface Branching {
  /** The names that the new branch may have, the best first. */
  names: string[];
  start: string;
}

export async function planBranch(context: Context, ledger: Ledger, mission: Mission): Promise<Branching> {
  const template = context.config['branch.template'];
  const [base, wanted] = [ledger.baseOf(mission), branchName(mission, template)];
  const numbered = template.includes('{id}') ? wanted : branchName(mission, `${template}-{id}`);
  const tips = await context.history.tips([base, wanted, numbered]);
  const names = [wanted, numbered].filter((name) => !tips.has(name));
  if (names.length === 0) throw branchExists(numbered);
  const start = mission.origin?.commit ?? requireBase(tips, base).commit;
  await assertWorkExists(context, mission);
  return { names, start };
}

function branchExists(name: string): CodedError {
  return new CodedError('git-failed', `A branch ${name} exists already. Rename it, then try again.`);
}

/** Records the intent, has `checkOut` put the branch in its folder, and then records the worktree or rolls back. */
export async function carryOut(
  context: Context,
  mission: Mission,
  { path, names, start }: Branching & { path: string },
  checkOut: (creation: Creation) => Promise<WorktreeLocation & Prepared>,
): Promise<Worktree> {
  const creation = await update(context, (current): Creation => {
    const claimed = current.mission(mission.id);
    assertOpen(claimed);
    assertNoIntent(claimed);
    // A mission that starts at the same time may have claimed a name since git was asked.
    const taken = current.openMissions.map(({ intent, worktree }) =>
      intent?.kind === 'create' ? intent.branch : worktree?.branch,
    );
    const branch = names.find((name) => !taken.includes(name));
    if (branch === undefined) throw branchExists(names.join(' or '));
    return (claimed.intent = { kind: 'create', path, branch, start });
  });
  try {
    const location = await checkOut(creation);
    await checkOutScope(context, location, mission.scope);
    await bringBack(context, location, mission);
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
  let path = await pathFor(context, name);
  const leftovers = (await context.store.read()).state.leftovers?.map((each) => each.path) ?? [];
  // A repository that was moved away from this one's place still has its worktrees here.
  for (let number = 2; leftovers.includes(path) || (await isAnotherRepositorys(context, path)); number++) {
    path = await pathFor(context, `${name}-${number}`);
  }
  if (!(await exists(path))) return path;
  throw new CodedError('git-failed', `${path} exists already. Move it away, then try again.`);
}

async function isAnotherRepositorys(context: Context, path: string): Promise<boolean> {
  return (await gitNameAt(path)) !== undefined && (await gitNamesFor(context, path)).length === 0;
}

/** Makes a worktree with no files in it. Only this step of a creation makes the others wait. */
export async function addEmptyWorktree(context: Context, worktree: NewWorktree): Promise<WorktreeLocation> {
  const { path } = worktree;
  // Git reads every worktree's record while it adds one, and fails on a record that is half written.
  await underLock(context, 'worktrees', ({ git }) => registerWorktree(git, worktree));
  await lendCryptKeys(await gitDirAt(context.repository.checkout), await gitDirAt(path));
  return { path, gitName: (await gitNameAt(path)) ?? basename(path) };
}

/** Makes a worktree with the files and submodules of its commit, and runs the user's `post-checkout` hook there. */
export async function addWorktree(context: Context, worktree: NewWorktree): Promise<WorktreeLocation> {
  const withHooks = withCheckoutHooks(context, context.git.at(worktree.path));
  // Its failure is thrown below, once git has finished with the record.
  withHooks.catch(() => undefined);
  const location = await addEmptyWorktree(context, worktree);
  await fillWorktree(await withHooks, worktree.start);
  await initSubmodules(context, worktree.path);
  return location;
}

export async function recordWorktree(
  context: Context,
  id: string,
  creation: Creation,
  { port: ownPort, ...location }: WorktreeLocation & Prepared,
): Promise<Worktree> {
  const isPrepared = ownPort !== undefined;
  const baseCommit = await startOf(context, id, creation);
  const setup = context.config['worktrees.setup'].length > 0 ? 'pending' : 'done';
  const ports = context.config['worktrees.ports'];
  const madeBy = await gitFolderId(context);
  if (!isPrepared) await copyIgnoredFiles(context, location, id);
  await keepReserve(context);
  for (;;) {
    const port = ownPort ?? (await freePort(await portsInUse(context), ports));
    const recorded = await update(context, (current): Worktree | undefined => {
      const taken = portsOf(current.state.missions.map(({ worktree }) => worktree));
      if (!isPrepared && portRow(port, ports).some((each) => taken.has(each))) return undefined;
      const mission = current.mission(id);
      delete mission.intent;
      current.log(
        mission,
        `${isPrepared ? 'spare worktree taken' : 'worktree created'} on ${creation.branch}`,
      );
      return (mission.worktree = {
        setup,
        ...location,
        madeBy,
        branch: creation.branch,
        baseCommit,
        port,
        ports,
      });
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

export async function rollBack(
  context: Context,
  id: string,
  { path, branch, start }: Creation,
): Promise<void> {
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
