import type { ConversationEvent } from '../../agents/runtime';
import { thisProcess } from '../../platform/lock';
import type { Config } from '../config/schema';
import type { Agent, Message, Mission } from '../model/records';
import { isOpen } from '../rules/lifecycle';
import { isRunning, type Ledger } from '../store/ledger';
import { markRead, notifyTower } from '../store/mail';
import { stopAtLimit } from '../store/transitions';

export type TurnEnd = Extract<ConversationEvent, { type: 'turn-end' }>;

export function hasWorkerSlot(ledger: Ledger, config: Config, except?: Agent): boolean {
  return freeWorkerSlots(ledger, config, except) > 0;
}

export function freeWorkerSlots({ state }: Ledger, config: Config, except?: Agent): number {
  const running = state.roster.filter(
    (agent) => agent !== except && agent.role === 'worker' && isRunning(agent),
  );
  return config['spawn.maxLiveWorkers'] - running.length;
}

/** Whether a person, a pause or a limit keeps the agent from working. */
export function isHeld(ledger: Ledger, agent: Agent): boolean {
  const mission = ledger.mission(agent.missionId);
  const isStopped = agent.stoppedByPerson === true || mission.limitReached === true;
  return isStopped || !isOpen(mission) || mission.status === 'paused';
}

/** Whether mail waits that should start a turn, now or once there is room. */
export function isDueToWake(ledger: Ledger, agent: Agent): boolean {
  if (agent.runtime === 'manual' || agent.state === 'retired' || isHeld(ledger, agent)) return false;
  return ledger.unreadFor(agent.name).some(({ wake }) => wake);
}

export function canWakeNow(ledger: Ledger, agent: Agent, config: Config): boolean {
  const hasRoom = agent.role !== 'worker' || hasWorkerSlot(ledger, config);
  return (
    isDueToWake(ledger, agent) && !isRunning(agent) && hasRoom && !ledger.mission(agent.missionId).intent
  );
}

export function beginTurn(ledger: Ledger, agent: Agent): void {
  Object.assign(agent, { state: 'running', host: thisProcess(), lastActivity: ledger.now });
  delete agent.attention;
  delete agent.stoppedWithHost;
  delete agent.requests;
}

/** Starts a turn on the agent's unread mail, and returns that mail, unless a limit forbids it. */
export function wake(ledger: Ledger, agent: Agent, config: Config): Message[] | undefined {
  if (!canWakeNow(ledger, agent, config)) return undefined;
  const mission = ledger.mission(agent.missionId);
  const mail = ledger.unreadFor(agent.name);
  if (!mail.some((message) => message.wake === 'asked')) {
    if (mission.spent.wakes >= config['spawn.maxWakes']) {
      stopAtLimit(ledger, mission, 'spawn.maxWakes', config['spawn.maxWakes']);
      return undefined;
    }
    mission.spent.wakes++;
  }
  markRead(ledger, mail);
  beginTurn(ledger, agent);
  ledger.log(mission, `${agent.name} woke`);
  return mail;
}

export function endTurn(ledger: Ledger, agent: Agent, end: TurnEnd, lastWords: string): void {
  agent.lastActivity = ledger.now;
  if (lastWords) agent.lastWords = lastWords;
  delete agent.step;
  delete agent.requests;
  delete agent.interruptRequested;
  if (end.outcome === 'completed') delete agent.unanswered;
  if (agent.state === 'retired') return;
  agent.state = end.outcome === 'completed' ? 'idle' : 'interrupted';
  const mission = ledger.mission(agent.missionId);
  if (end.outcome === 'error') askForAttention(ledger, agent, end.error ?? 'Its turn failed.');
  else if (
    end.outcome === 'completed' &&
    !isDueToWake(ledger, agent) &&
    isUnfinished(ledger, agent, mission)
  ) {
    askForAttention(
      ledger,
      agent,
      `Its turn ended without ${agent.role === 'worker' ? 'completing the mission' : 'a verdict'}.`,
    );
  }
}

export function isUnfinished(ledger: Ledger, agent: Agent, mission: Mission): boolean {
  if (agent.role === 'worker') return mission.status === 'active';
  const hasJudged = ledger
    .reviewsOf(mission.id)
    .some(({ reviewer, commit }) => reviewer === agent.name && commit === agent.reviewing);
  return mission.status === 'completed' && !hasJudged;
}

export function askForAttention(ledger: Ledger, agent: Agent, reason: string): void {
  const mission = ledger.mission(agent.missionId);
  agent.attention = reason;
  ledger.log(mission, `${agent.name} needs attention: ${reason}`);
  const body = agent.lastWords ? `${reason}\nLast words: ${agent.lastWords}` : reason;
  notifyTower(ledger, mission, `${agent.name} needs attention`, body, 'attention');
}
