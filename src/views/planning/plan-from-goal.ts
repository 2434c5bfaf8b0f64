import * as vscode from 'vscode';
import { CodedError } from '../../platform/errors';
import { ensureAgent } from '../agents/choose-agent';
import type { OpenRepository } from '../repositories/open-repository';
import { tell, tellWarnings } from '../ui/notifications';
import { inert } from '../ui/plain-text';
import { cancellably } from '../ui/progress';
import { withText } from '../ui/questions';
import type { Workbench } from '../workbench/workbench';
import { editPlan } from './plan-editing';
import { pickMissions, type Plan } from './plan-picker';

export async function planFromGoal(workbench: Workbench, repository: OpenRepository): Promise<void> {
  if ((await ensureAgent(workbench, repository, [{ role: 'planner' }])) === 'cancelled') return;
  const prompt = vscode.l10n.t(
    'What do you want done? A read-only agent studies the repository and proposes missions.',
  );
  const options = { title: vscode.l10n.t('Plan from Goal') };
  return withText(['goal', repository.checkout], prompt, options, (goal) =>
    pursue(workbench, repository, goal),
  );
}

/** Whether missions came of it. */
async function pursue(workbench: Workbench, repository: OpenRepository, goal: string): Promise<boolean> {
  const proposal = await cancellably(vscode.l10n.t('Planning'), (signal, report) =>
    repository.run('propose', { goal }, { signal, onProgress: (step) => report(inert(step)) }),
  );
  if (!proposal) return false;
  const { missions, summary, warnings = [] } = proposal.value;
  tellWarnings(warnings);
  workbench.log(`The planner said: ${summary}`);
  if (missions.length === 0) {
    tell('warning', vscode.l10n.t('The planner proposed no missions. {0}', summary), ['showLog']);
    return false;
  }
  const accepted = await settle(workbench, repository, missions);
  if (accepted?.run) await workbench.runPlan(repository, accepted.ids);
  return accepted !== undefined;
}

/** The proposal has been paid for, so leaving it, or a choice that Tower refuses, leads back to it. */
async function settle(
  { context }: Workbench,
  repository: OpenRepository,
  proposed: Plan,
): Promise<{ ids: string[]; run: boolean } | undefined> {
  let drafts = proposed;
  let rejected: string[] = [];
  for (;;) {
    const decision = await pickMissions(drafts, rejected);
    rejected = drafts.filter((draft) => !decision.ticked.includes(draft)).map(({ title }) => title);
    if (decision.action === 'leave') {
      const text = vscode.l10n.t('The proposed missions were not created.');
      if (await vscode.window.showInformationMessage(text, vscode.l10n.t('Show Them Again'))) continue;
      return undefined;
    }
    if (decision.action === 'edit') {
      drafts = await editPlan(context, repository.tower, drafts);
      continue;
    }
    try {
      const { missions, warnings } = await repository.run('plan', { missions: decision.ticked });
      tellWarnings(warnings);
      return { ids: missions.map(({ id }) => id), run: decision.action === 'run' };
    } catch (error) {
      if (!(error instanceof CodedError)) throw error;
      tell('error', error.message);
    }
  }
}
