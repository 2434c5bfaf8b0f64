import * as vscode from 'vscode';
import { listFirstFew } from '../../platform/phrase';
import type { InputOf } from '../../tower/registry';
import { ensureAgent } from '../agents/choose-agent';
import { pickCrew } from '../agents/pick-crew';
import { resumeAgents } from '../agents/stopped-agents';
import { blockersThatMatter, isAtWork, serving, workerOf } from '../missions/groups';
import type { PickedMission } from '../missions/pick';
import { commandsForBlocker } from '../missions/remedies';
import { agentActivity, missionLabel, subjectOf } from '../missions/wording';
import { edit } from '../planning/missions';
import { confirm, tell, tellWarnings } from '../ui/notifications';
import { withText } from '../ui/questions';
import type { Target } from '../ui/target';
import { missionCommand, perform, repositoryCommand } from '../workbench/perform';
import { showRefusal } from '../workbench/refusals';
import type { Workbench } from '../workbench/workbench';
import { registerAttempts } from './attempts';
import type { Documents } from './documents';
import { offerSettingsOnce } from './suggested-settings';

const { l10n } = vscode;

type Spawn = Pick<InputOf<'spawn'>, 'role' | 'runtime' | 'agent'>;

export function registerCrew(workbench: Workbench, documents: Documents): void {
  // A failed set-up enrols nobody, so only this window knows who was meant to do the work.
  const lastRequests = new Map<string, Spawn>();
  const start = (mission: PickedMission, request: Spawn): Promise<void> => {
    if (!request.role) lastRequests.set(JSON.stringify(mission.target), request);
    return spawn(workbench, documents, mission, request);
  };
  const startUsual = async (picked: PickedMission, role?: 'reviewer'): Promise<void> => {
    const job = { role: role ?? 'worker', mission: picked.mission } as const;
    const outcome = await ensureAgent(workbench, picked.repository, [job], { mayBeByHand: true });
    if (outcome !== 'cancelled') {
      await start(picked, { role, runtime: outcome === 'manual' ? outcome : undefined });
    }
  };
  const startChosen = async (mission: PickedMission, role?: 'reviewer'): Promise<void> => {
    const question = role ? l10n.t('Who reviews the work?') : l10n.t('Who does the work?');
    const agent = await pickCrew(workbench, mission, question);
    if (agent) await start(mission, agent === 'manual' ? { role, runtime: agent } : { role, agent });
  };
  const whichToStart = l10n.t('Spawn a worker for which mission?');
  missionCommand(workbench, 'spawnWorker', whichToStart, (mission) => startUsual(mission));
  registerAttempts(workbench, (mission, runtime) => start(mission, { runtime }));
  missionCommand(workbench, 'spawnWorkerWith', whichToStart, (mission) => startChosen(mission));
  missionCommand(workbench, 'retrySetup', whichToStart, (mission) => {
    const request = lastRequests.get(JSON.stringify(mission.target));
    return request ? start(mission, request) : startChosen(mission);
  });
  const whichToReview = l10n.t('Review which mission?');
  missionCommand(workbench, 'spawnReviewer', whichToReview, (mission) => startUsual(mission, 'reviewer'));
  missionCommand(workbench, 'spawnReviewerWith', whichToReview, (mission) =>
    startChosen(mission, 'reviewer'),
  );

  missionCommand(workbench, 'sendMessage', l10n.t('Write to the agents of which mission?'), sendMessage);
  missionCommand(workbench, 'interrupt', l10n.t('Interrupt which mission?'), async (mission, { agent }) => {
    const names = agent ? [agent] : mission.agents.filter(isAtWork).map(({ name }) => name);
    for (const to of names) await mission.repository.run('interrupt', { to });
  });
  missionCommand(workbench, 'pause', l10n.t('Pause which mission?'), (mission) =>
    edit(mission, { status: 'paused' }),
  );
  missionCommand(workbench, 'resume', l10n.t('Resume which mission?'), resume);
  missionCommand(workbench, 'clearBlockers', l10n.t('Clear the blockers of which mission?'), (mission) =>
    edit(mission, { clearBlockers: true }),
  );
  missionCommand(workbench, 'sendBack', l10n.t('Send which mission back to its worker?'), sendBack);

  repositoryCommand(workbench, 'resumeAgents', resumeAgents);
}

async function spawn(
  workbench: Workbench,
  documents: Documents,
  picked: PickedMission,
  { role = 'worker', runtime, agent }: Spawn,
): Promise<void> {
  const { repository, mission, target } = picked;
  const incumbent = serving(picked).find((each) => each.role === role);
  const takeover = incumbent !== undefined && (role === 'worker' || isAtWork(incumbent));
  if (takeover) {
    const detail = l10n.t('Its conversation ends. Its commits and files stay in the worktree.');
    if (!(await confirm(l10n.t('Replace {0}?', incumbent.name), detail, l10n.t('Replace')))) return;
  }
  const awaited = mission.worktree
    ? []
    : (mission.awaited ?? []).filter((id) => !mission.orderDeps.includes(id));
  if (awaited.length > 0) {
    const question = l10n.t('Start {0} before {1} has merged?', mission.id, listFirstFew(awaited));
    if (
      !(await confirm(
        question,
        l10n.t('Its worktree will lack that work until it is rebased.'),
        l10n.t('Start Early'),
      ))
    ) {
      return;
    }
  }
  if (!(await offerSettingsOnce(workbench, repository))) return;
  if (mission.worktree?.setup !== 'done' && (await repository.tower.config())['worktrees.setup'].length > 0) {
    documents.follow(picked, 'setup');
  }

  const args = { missionId: mission.id, role, runtime, agent, takeover, early: awaited.length > 0 };
  const result = await perform(repository, l10n.t('Starting {0}', mission.id), 'spawn', args);
  if (!result.ok) {
    showRefusal(workbench.log, picked, result.blockers);
    return;
  }
  tellWarnings(result.warnings ?? [], result.drift?.behind ? ['sync'] : [], target);
  if (!result.briefing) return;
  await documents.show(result.name, result.briefing);
  tell('info', l10n.t('The worktree of {0} is ready.', mission.id), ['openWorktree', 'openTerminal'], target);
}

async function sendMessage(mission: PickedMission, target: Target): Promise<void> {
  const agents = serving(mission);
  if (agents.length === 0) {
    tell('info', l10n.t('{0} has no agent to write to.', mission.mission.id));
    return;
  }
  const items = agents.map((agent) => ({ label: agent.name, description: agentActivity(agent) }));
  const named =
    items.find(({ label }) => label === target.agent) ?? (items.length === 1 ? items[0] : undefined);
  const to = (named ?? (await vscode.window.showQuickPick(items, { placeHolder: l10n.t('Write to whom?') })))
    ?.label;
  if (!to) return;
  const { repository } = mission;
  await withText(['send', repository.checkout, to], l10n.t('Message to {0}', to), {}, (body) =>
    repository.run('send', { to, subject: subjectOf(body), body }),
  );
}

/** Gets a mission going again, whichever way it came to a stop. */
async function resume(picked: PickedMission): Promise<void> {
  const { repository, mission } = picked;
  const worker = workerOf(picked);
  if (mission.status === 'paused' || mission.status === 'blocked') {
    await edit(picked, { status: 'active', clearBlockers: mission.blockers.length > 0 });
  } else if (serving(picked).some(({ state }) => state === 'interrupted')) {
    await repository.run('adopt', { resume: true, missionId: mission.id });
  } else if (worker) {
    const body = 'Go on with your mission, and complete it when it is done.';
    await repository.run('send', { to: worker.name, subject: 'Go on', body });
  }
}

/** The note names the blockers whose remedy is to send the mission back. Without any, the person writes it. */
async function sendBack(mission: PickedMission): Promise<void> {
  const reasons = blockersThatMatter(mission)
    .filter((blocker) => commandsForBlocker(blocker, mission).includes('sendBack'))
    .map(({ code, detail }) => `${code}: ${detail}`);
  const send = (note: string): Promise<unknown> => edit(mission, { status: 'active', note });
  if (reasons.length > 0) {
    await send(reasons.join('\n\n'));
    return;
  }
  const topic = ['sendBack', mission.repository.checkout, mission.mission.id];
  await withText(
    topic,
    l10n.t('What should the worker change?'),
    { title: missionLabel(mission.mission) },
    send,
  );
}
