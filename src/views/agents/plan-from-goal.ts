import * as vscode from 'vscode';
import { CodedError } from '../../platform/errors';
import { askText } from '../commands/perform';
import { tell } from '../offers';
import { inert } from '../plain-text';
import type { OpenRepository } from '../repositories/open-repository';
import type { Workbench } from '../workbench';
import { editPlan } from './plan-editing';
import { type Drafts, pickMissions } from './plan-picker';
import { cancellably } from './progress';

export async function planFromGoal(workbench: Workbench, repository: OpenRepository): Promise<void> {
  const goal = await askText(
    vscode.l10n.t('What do you want done? A read-only agent studies the repository and proposes missions.'),
    { title: vscode.l10n.t('Plan from Goal') },
  );
  if (!goal) return;

  const proposal = await cancellably(vscode.l10n.t('Planning'), (signal, report) =>
    repository.run('propose', { goal }, { signal, onProgress: (step) => report(inert(step)) }),
  );
  if (!proposal) return;
  const { missions, summary } = proposal.value;
  workbench.log(`The planner said: ${summary}`);
  if (missions.length === 0) {
    tell('warning', vscode.l10n.t('The planner proposed no missions. {0}', summary), ['showLog']);
    return;
  }
  const accepted = await settle(workbench, repository, missions);
  if (accepted?.run) await workbench.runPlan(repository, accepted.ids);
}

/** The proposal has been paid for, so a choice that Tower refuses leads back to it. */
async function settle(
  { context }: Workbench,
  repository: OpenRepository,
  proposed: Drafts,
): Promise<{ ids: string[]; run: boolean } | undefined> {
  for (let drafts = proposed; ;) {
    const decision = await pickMissions(drafts);
    if (!decision) return undefined;
    if (decision.action === 'edit') {
      drafts = await editPlan(context, repository.tower, drafts);
      continue;
    }
    try {
      const { missions, warnings } = await repository.run('plan', { missions: decision.ticked });
      if (warnings.length > 0) tell('info', warnings.join(' '));
      return { ids: missions.map(({ id }) => id), run: decision.action === 'run' };
    } catch (error) {
      if (!(error instanceof CodedError)) throw error;
      tell('error', error.message);
    }
  }
}
