import * as vscode from 'vscode';
import * as z from 'zod';
import { LIMITS } from '../../platform/limits';
import { isOpen } from '../../tower/rules/lifecycle';
import type { PickedMission } from '../missions/pick';
import { missionLabel } from '../missions/wording';
import type { OpenRepository } from '../repositories/open-repository';
import { tell } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import { unfinished } from '../ui/unfinished';
import { missionCommand, perform, repositoryCommand } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';
import { askTitle, edit, showPlanned } from './missions';

const { l10n } = vscode;
const branchesSchema = z.object({ from: z.string(), base: z.string().optional() });

/** The commands that ask for a branch: where a mission lands, and where its work comes from. */
export function registerBranchCommands(workbench: Workbench): void {
  missionCommand(workbench, 'changeBase', l10n.t('Change the base of which mission?'), changeBase);
  repositoryCommand(workbench, 'newMissionFromBranch', newMissionFromBranch);
}

async function changeBase(picked: PickedMission): Promise<void> {
  const { repository, mission } = picked;
  const base = await pickBase(await usersBranches(repository), mission.base, missionLabel(mission));
  if (base && base !== mission.base) await edit(picked, { base });
}

async function newMissionFromBranch(repository: OpenRepository): Promise<void> {
  const { base: usual } = await repository.current();
  const branches = await usersBranches(repository);
  if (branches.length < 2) {
    tell('info', l10n.t('There is no other local branch to make a mission from.'), ['newMission'], {
      checkout: repository.checkout,
    });
    return;
  }
  const step = (number: number): string => l10n.t('New Mission ({0}/{1})', number, 3);
  const topic = ['missionFromBranch', repository.checkout];
  const last = unfinished.get(topic, branchesSchema);
  const from = await pickBranch(
    branches.filter((name) => name !== usual),
    last?.from,
    { title: step(1), placeHolder: l10n.t('Which branch has the work? It is left as it is.') },
  );
  if (!from) return;
  unfinished.keep(topic, last?.from === from ? last : { from });
  const others = branches.filter((name) => name !== from);
  const base = await pickBase(others, (last?.from === from ? last.base : undefined) ?? usual, step(2));
  if (!base) return;
  unfinished.keep(topic, { from, base });
  const latest = await repository.tower.history.commitAt(`refs/heads/${from}`);
  const title = await askTitle(
    [...topic, from],
    step(3),
    latest?.message.split('\n')[0]?.slice(0, LIMITS.lineChars),
  );
  if (!title) return;
  // A first plan would take the checkout's branch for the repository's base, and that may be the work itself.
  if (usual === null) await repository.run('init', { base });
  const missions = [{ title, from, base }];
  const planned = await perform(repository, l10n.t('Planning'), 'plan', { missions });
  unfinished.forget(topic);
  await showPlanned(repository, planned);
}

/** The local branches, without those of open missions and of worktrees that Tower still keeps. */
async function usersBranches(repository: OpenRepository): Promise<string[]> {
  const missions = (await repository.current()).missions.map(({ mission }) => mission);
  const towers = new Set(missions.map(({ worktree }) => worktree?.branch));
  const bases = new Set(missions.filter(isOpen).map(({ base }) => base));
  const all = await repository.tower.history.tips(['**']);
  return [...all.keys()].filter((name) => bases.has(name) || !towers.has(name));
}

function pickBase(branches: string[], present: string | null, title: string): Promise<string | undefined> {
  return pickBranch(branches, present, { title, placeHolder: l10n.t('Which branch does it merge into?') });
}

/** The `likely` branch comes first, so that Enter takes it. */
async function pickBranch(
  branches: string[],
  likely: string | null | undefined,
  options: vscode.QuickPickOptions,
): Promise<string | undefined> {
  const iconPath = new vscode.ThemeIcon('git-branch');
  const sorted = branches.toSorted((a, b) => Number(b === likely) - Number(a === likely));
  const items = sorted.map((name) => ({ label: oneLine(name), iconPath, name }));
  return (await vscode.window.showQuickPick(items, { ...options, ignoreFocusOut: true }))?.name;
}
