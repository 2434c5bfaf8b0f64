import * as vscode from 'vscode';
import { chooseAgent, type CrewRole, type MissionCrew, namesAgent } from '../../tower/crew/choice';
import type { OpenRepository } from '../repositories/open-repository';
import { tell } from '../ui/notifications';
import { askSecret } from '../ui/questions';
import type { Workbench } from '../workbench/workbench';
import { byHand, pickAgent } from './agent-picker';
import { knownAgents } from './installed';

const { l10n } = vscode;

/** Sets the user's agents for every repository. */
export async function chooseDefaultAgents(workbench: Workbench): Promise<void> {
  const title = l10n.t('Choose an Agent');
  const worker = await pickAgent(workbench, {
    title,
    placeholder: l10n.t('Which agent should do the work? It spends from your account with it.'),
    after: [{ id: 'other', label: l10n.t('Another Agent…') }],
  });
  if (worker === undefined) return;
  if (worker === 'other') {
    const prompt = l10n.t('The command line that starts the agent with the Agent Client Protocol');
    const command = (await askSecret(prompt))?.trim();
    if (!command) return;
    await remember('agents.acp.command', command);
    await remember('spawn.runtime', 'acp');
  }
  await rememberAgent('worker', worker === 'other' ? undefined : worker);

  const installed = (await knownAgents(workbench.context)).filter(({ isInstalled }) => isInstalled);
  if (installed.some(({ id }) => id !== worker) || userSetting('spawn.reviewerAgent')) {
    const reviewer = await pickAgent(workbench, {
      title,
      placeholder: l10n.t('Which agent should review that work?'),
      before: [{ id: 'same', label: l10n.t('The Same Agent') }],
    });
    if (reviewer) await rememberAgent('reviewer', reviewer === 'same' ? undefined : reviewer);
  }
  tell(
    'info',
    l10n.t('Saved in your user settings. A mission or a repository can still name another agent.'),
  );
}

/**
 * Where one of these jobs would go to DSH only because no agent was ever chosen, and there is no DSH, asks for
 * an agent and remembers it. Resolves to `manual` where the person does it by hand this once.
 */
export async function ensureAgent(
  workbench: Workbench,
  { tower }: OpenRepository,
  jobs: readonly { role: CrewRole; mission?: MissionCrew }[],
  { mayBeByHand = false } = {},
): Promise<'ready' | 'manual' | 'cancelled'> {
  const config = await tower.config();
  const fallsToDsh = jobs.some(
    ({ role, mission }) =>
      !namesAgent(config, role, mission) && chooseAgent(config, role, {}, mission).runtime === 'dsh',
  );
  if (!fallsToDsh) return 'ready';
  const agents = await knownAgents(workbench.context, config);
  if (agents.some(({ id, isInstalled }) => id === 'dsh' && isInstalled)) return 'ready';

  const agent = await pickAgent(workbench, {
    title: l10n.t('Choose an Agent'),
    placeholder: l10n.t('Which agent should Tower use from now on? It spends from your account with it.'),
    config,
    after: mayBeByHand ? [byHand()] : [],
  });
  if (agent === undefined) return 'cancelled';
  if (agent === 'manual') return agent;
  // Someone who works by hand and wants a plan has not asked for agents as workers.
  if (agent !== 'dsh') {
    await rememberAgent(config['spawn.runtime'] === 'manual' ? 'planner' : 'worker', agent);
  }
  return 'ready';
}

async function rememberAgent(role: CrewRole, agent: string | undefined): Promise<void> {
  if ((userSetting(`spawn.${role}Agent`) ?? '') === (agent ?? '')) return;
  await remember(`spawn.${role}Agent`, agent);
  const model = userSetting(`spawn.${role}Model`);
  if (!model) return;
  const setting = `tower.spawn.${role}Model`;
  tell('warning', l10n.t('{0} is still {1}, which this agent may not know.', setting, model), [
    'openSettings',
  ]);
}

function userSetting(key: string): string | undefined {
  return vscode.workspace.getConfiguration('tower').inspect<string>(key)?.globalValue;
}

async function remember(key: string, value: string | undefined): Promise<void> {
  await vscode.workspace.getConfiguration('tower').update(key, value, vscode.ConfigurationTarget.Global);
}
