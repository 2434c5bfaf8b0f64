import { randomUUID } from 'node:crypto';
import type { Conversation, ConversationRequest } from '../../agents/runtime';
import { CodedError } from '../../platform/errors';
import { phrase, type Phrase } from '../../platform/phrase';
import { type Config, sandboxLimits } from '../config/schema';
import type { Agent, Mission } from '../model/records';
import type { Project } from '../runtime/context';
import { agentEnvironment } from '../worktrees/environment';
import { requireWorktree } from '../worktrees/location';
import { agentSandbox } from '../worktrees/sandbox';
import { rolePrompt } from './briefing';
import type { Choice } from './choice';
import { commandFor, type Hosting, runtimeFor } from './hosting';
import { askPermission } from './permissions';

interface Opened {
  conversation: Conversation;
  isSandboxed: boolean;
  warnings: Phrase[];
}

/** In dollars. An agent would take a budget of nothing for none at all. */
const LEAST_BUDGET = 0.001;

/** Opens or resumes the conversation of a worker or reviewer, in its mission's worktree. */
export async function openOnMission(
  project: Project,
  hosting: Hosting,
  config: Config,
  {
    agent,
    mission,
    token,
    onEvent,
  }: { agent: Agent; mission: Mission; token: string; onEvent: ConversationRequest['onEvent'] },
): Promise<Opened> {
  const { name, role, missionId, conversationId } = agent;
  const worktree = await requireWorktree(project, mission);
  const mostCost = config['spawn.maxCost'];
  return openConversation(project, hosting, config, agent, {
    id: conversationId ?? randomUUID(),
    resume: conversationId !== undefined,
    cwd: worktree.path,
    access: role === 'worker' ? 'write' : 'read',
    instructions: await rolePrompt(project, role),
    env: agentEnvironment(project, missionId, worktree),
    maxCost: mostCost === null ? undefined : Math.max(mostCost - (mission.spent.cost ?? 0), LEAST_BUDGET),
    totals: agent.totals,
    tools: { ...(await hosting.toolsOf({ role, name, missionId })), mcp: { url: hosting.mcpUrl, token } },
    approve:
      role === 'worker' ? (request, signal) => askPermission(project, agent, request, signal) : undefined,
    onEvent,
  });
}

/** Opens a conversation with the chosen agent, in the sandbox that the settings ask for. */
export async function openConversation(
  project: Project,
  hosting: Hosting,
  config: Config,
  { runtime, agent, model }: Choice,
  request: Omit<ConversationRequest, 'command' | 'model' | 'sandbox'>,
): Promise<Opened> {
  if (runtime === 'manual') throw new CodedError('spawn-unavailable', 'A manual agent has no conversation.');
  const place = { path: request.cwd, mayWrite: request.access === 'write' };
  const { confinement, trouble } = await agentSandbox(project, config, place);
  const command = runtime === 'acp' && agent ? [agent] : commandFor(config, runtime);
  const conversation = await runtimeFor(hosting, runtime).open({
    ...request,
    command,
    model,
    sandbox: confinement,
  });

  const { name = phrase('The agent'), isSandboxed, reportsCost } = conversation.traits;
  const warnings: Phrase[] = [];
  if (!isSandboxed && config['sandbox.agents'] !== 'off') {
    if (config['sandbox.agents'] === 'required') {
      await conversation.close();
      throw new CodedError(
        'spawn-unavailable',
        'agents.acp.command runs the agent elsewhere, where the sandbox cannot hold it. Change it, or set sandbox.agents to auto.',
      );
    }
    const why = trouble ?? phrase('Its command runs it elsewhere.');
    warnings.push(phrase('{0} runs without the sandbox, so commands need permission. {1}', name, why));
  }
  if (!reportsCost && config['spawn.maxCost'] !== null && config['spawn.maxTokens'] === null) {
    warnings.push(
      phrase(
        '{0} is not known to report cost, so spawn.maxCost may never stop it. Set spawn.maxTokens too.',
        name,
      ),
    );
  }
  return { conversation, isSandboxed, warnings };
}

/** The settings that an open conversation cannot follow. It is opened again once they differ. */
export function settingsAtOpening(config: Config): string {
  return JSON.stringify([config['sandbox.agents'], sandboxLimits(config), config['spawn.maxCost']]);
}
