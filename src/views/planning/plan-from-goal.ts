import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { exists } from '../../platform/files';
import { missionDrafts } from '../../tower/operations/plan';
import { ensureAgent } from '../agents/choose-agent';
import type { OpenRepository } from '../repositories/open-repository';
import { tell, tellWarnings } from '../ui/notifications';
import { inert } from '../ui/plain-text';
import { cancellably } from '../ui/progress';
import { askAndKeep } from '../ui/questions';
import { type Topic, unfinished } from '../ui/unfinished';
import type { Workbench } from '../workbench/workbench';
import { editPlan, linkPlan } from './plan-editing';
import { meetNeeds, pickMissions } from './plan-picker';
import { type Proposed, tickedDrafts } from './proposal';

const { l10n } = vscode;

/** A proposal has been paid for, so it is kept, with its edits and ticks, until missions come of it. */
const proposalSchema = z.object({
  /** Names the folder in which it is edited. */
  id: z.uuid(),
  goal: z.string(),
  drafts: missionDrafts,
  ticks: z.array(z.boolean()),
});
type Proposal = z.output<typeof proposalSchema>;

/** The files of proposals whose tab is being waited for. */
const beingEdited = new Set<string>();

const goalTopic = ({ checkout }: OpenRepository): Topic => ['goal', checkout];
const proposalTopic = ({ checkout }: OpenRepository): Topic => ['proposal', checkout];

function keptProposal(repository: OpenRepository): Proposal | undefined {
  return unfinished.get(proposalTopic(repository), proposalSchema);
}

function keep(
  repository: OpenRepository,
  { id, goal }: Pick<Proposal, 'id' | 'goal'>,
  plan: Proposed[],
): void {
  const [drafts, ticks] = [plan.map(({ draft }) => draft), plan.map(({ ticked }) => ticked)];
  unfinished.keep(proposalTopic(repository), { id, goal, drafts, ticks } satisfies Proposal, {
    isPinned: true,
  });
}

export async function planFromGoal(workbench: Workbench, repository: OpenRepository): Promise<void> {
  if ((await ensureAgent(workbench, repository, [{ role: 'planner' }])) === 'cancelled') return;
  const prompt = l10n.t(
    'What do you want done? A read-only agent studies the repository and proposes missions.',
  );
  const goal = await askAndKeep(goalTopic(repository), prompt, { title: l10n.t('Plan from Goal') });
  if (!goal) return;
  const kept = keptProposal(repository);
  const plansAnew = !kept || (await asksToPlanAgain(kept.goal === goal));
  if (plansAnew === undefined || (plansAnew && !(await propose(workbench, repository, goal)))) return;
  await settle(workbench, repository);
}

async function asksToPlanAgain(isSameGoal: boolean): Promise<boolean | undefined> {
  const ways = [
    { label: l10n.t('Show Them Again'), description: l10n.t('with your edits and ticks'), again: false },
    { label: l10n.t('Plan Again'), description: l10n.t('a new proposal replaces them'), again: true },
  ];
  const placeHolder = isSameGoal
    ? l10n.t('Missions have been proposed for this goal already.')
    : l10n.t('The missions proposed for an earlier goal were never created.');
  return (await vscode.window.showQuickPick(ways, { placeHolder, ignoreFocusOut: true }))?.again;
}

/** Whether there is a new proposal. */
async function propose(workbench: Workbench, repository: OpenRepository, goal: string): Promise<boolean> {
  const proposal = await cancellably(l10n.t('Planning'), (signal, report) =>
    repository.run('propose', { goal }, { signal, onProgress: (step) => report(inert(step)) }),
  );
  if (!proposal) return false;
  const { missions, summary, warnings = [] } = proposal.value;
  tellWarnings(warnings);
  workbench.log(`The planner said: ${summary}`);
  if (missions.length === 0) {
    tell('warning', l10n.t('The planner proposed no missions. {0}', summary), ['showLog']);
    return false;
  }
  const plan = missions.map((draft) => ({ draft, ticked: true }));
  // A plan that has stopped being valid is still shown. Creating it says what is wrong, and it can be edited.
  keep(repository, { id: randomUUID(), goal }, await linkPlan(repository.tower, plan).catch(() => plan));
  return true;
}

/**
 * Shows the kept proposal until missions come of it or the person leaves it. Each round reads it anew, since
 * another Plan from Goal may have used or replaced it while a notification or a tab was open.
 */
async function settle(workbench: Workbench, repository: OpenRepository): Promise<void> {
  for (let proposal = keptProposal(repository); proposal; proposal = keptProposal(repository)) {
    const { id, goal, drafts, ticks } = proposal;
    const change = (plan: Proposed[]): void => {
      if (keptProposal(repository)?.id === id) keep(repository, { id, goal }, plan);
    };
    const file = join(workbench.context.globalStorageUri.fsPath, 'plans', id, 'plan.yaml');
    if (beingEdited.has(file)) {
      await vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false });
      return;
    }
    const shown = drafts.map((draft, at) => ({ draft, ticked: ticks[at] ?? true }));
    const { action, plan } = (await exists(file))
      ? { action: 'edit', plan: shown }
      : await pickMissions(shown);
    change(plan);
    if (action === 'edit') {
      beingEdited.add(file);
      change(await editPlan(file, repository.tower, plan).finally(() => beingEdited.delete(file)));
    } else if (action === 'leave') {
      const text = l10n.t('The proposed missions were not created.');
      if (!(await vscode.window.showInformationMessage(text, l10n.t('Show Them Again')))) return;
    } else {
      const way = await meetNeeds(plan);
      if (way !== 'go-on') change(way);
      const ids = way === 'go-on' && (await create(repository, plan));
      if (ids) return action === 'run' ? workbench.runPlan(repository, ids) : undefined;
    }
  }
}

/** Resolves to the new missions' ids, unless Tower refuses the plan. */
async function create(repository: OpenRepository, plan: Proposed[]): Promise<string[] | undefined> {
  try {
    const { missions, warnings } = await repository.run('plan', { missions: tickedDrafts(plan) });
    unfinished.forget(goalTopic(repository));
    unfinished.forget(proposalTopic(repository));
    tellWarnings(warnings);
    return missions.map(({ id }) => id);
  } catch (error) {
    if (!(error instanceof CodedError)) throw error;
    tell('error', error.message);
    return undefined;
  }
}
