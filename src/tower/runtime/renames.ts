import { join } from 'node:path';
import { exists } from '../../platform/files';
import { branchRenames } from '../git/reflog';
import { branchRef } from '../git/refs';
import type { Mission } from '../model/records';
import type { Ledger } from '../store/ledger';
import { type Context, update } from './context';

/** Updates the records of the bases and branches that `git branch -m` has renamed. An archived mission must be named. */
export async function followRenames(context: Context, archivedId?: string): Promise<void> {
  const ledger = await context.store.read();
  if (ledger.state.base === null) return;
  const missions = [
    ...ledger.state.missions,
    ...(archivedId === undefined ? [] : [ledger.mission(archivedId)]),
  ];
  const missing = await missingBranches(context, [ledger.base, ...ledger.branchesOf(missions)]);
  const renames = missing.length > 0 ? await branchRenames(context.git) : [];
  for (const name of missing) {
    const rename = renames.find(({ from }) => from === name);
    const users = missions.filter((mission) => ledger.branchesOf([mission]).includes(name));
    // An older rename was of another branch that once had this name.
    if (!rename || users.some(({ createdAt }) => Date.parse(createdAt) >= rename.at + 1000)) continue;
    await update(context, (current) => {
      for (const { id } of users) current.recall(id);
      record(current, name, rename.to);
    });
  }
}

/** Every call comes through here, so git is asked only about the branches that have no file of their own. */
async function missingBranches({ repository, history }: Context, branches: string[]): Promise<string[]> {
  const names = [...new Set(branches)];
  const hasFile = await Promise.all(names.map((name) => exists(join(repository.commonDir, branchRef(name)))));
  const unseen = names.filter((_, index) => !hasFile[index]);
  if (unseen.length === 0) return [];
  const tips = await history.tips(unseen);
  return unseen.filter((name) => !tips.has(name));
}

function record(ledger: Ledger, from: string, to: string): void {
  const note = (mission?: Mission): void => ledger.log(mission, `${from} was renamed to ${to}`);
  if (ledger.state.base === from) {
    ledger.state.base = to;
    note();
  }
  for (const mission of ledger.state.missions) {
    if (mission.base === from) mission.base = to;
    else if (mission.worktree?.branch === from) mission.worktree.branch = to;
    else continue;
    note(mission);
  }
}
