import { isDeepStrictEqual } from 'node:util';
import { firstFew, phrase, render } from '../../platform/phrase';
import type { Agent, BlockReason, Landed, Mission, MissionStatus } from '../model/records';
import { followAttempts } from './attempts';
import { isRunning, type Ledger } from './ledger';
import { notifyTower } from './mail';

export function setStatus(ledger: Ledger, mission: Mission, status: MissionStatus): void {
  if (mission.status === status) return;
  ledger.log(mission, `${mission.status} → ${status}`);
  mission.status = status;
  delete mission.sentBack;
  for (const agent of ledger.agentsOf(mission.id)) delete agent.attention;
}

export function block(ledger: Ledger, mission: Mission, reason: BlockReason): void {
  if (!mission.blockers.some((other) => isDeepStrictEqual(other, reason))) mission.blockers.push(reason);
  ledger.log(mission, `blocker: ${render(reason.text)}`);
  if (mission.status === 'active' || mission.status === 'completed') setStatus(ledger, mission, 'blocked');
}

export function blockOnConflict(ledger: Ledger, mission: Mission, files: readonly string[]): void {
  clearConflictBlockers(mission);
  const text = phrase('Conflicts with {0} in {1}.', ledger.baseOf(mission), firstFew(files));
  block(ledger, mission, { setBy: 'tower', text, endsWithRebase: true });
}

export function clearConflictBlockers(mission: Mission): void {
  mission.blockers = mission.blockers.filter(({ endsWithRebase }) => !endsWithRebase);
}

/** Stops the spending on a mission until a person sets it active again. */
export function stopAtLimit(ledger: Ledger, mission: Mission, setting: string, value: number): void {
  if (mission.limitReached) return;
  mission.limitReached = true;
  const text = phrase(
    'Reached the limit {0} ({1}). A person must set the mission active to go on.',
    setting,
    value,
  );
  block(ledger, mission, { setBy: 'limit', text });
  interruptAll(ledger, mission);
  notifyTower(ledger, mission, `${mission.id} reached a limit`, render(text), 'limit');
}

export function liftLimit(mission: Mission): void {
  if (!mission.limitReached) return;
  delete mission.limitReached;
  mission.blockers = mission.blockers.filter(({ setBy }) => setBy !== 'limit');
  mission.spent = { rounds: 0, wakes: 0, tokens: 0 };
}

/** Asks the host to stop the agent's turn. What was waiting for it no longer wakes it. */
export function requestInterrupt(ledger: Ledger, agent: Agent): void {
  if (isRunning(agent)) agent.interruptRequested = true;
  for (const message of ledger.unreadFor(agent.name)) delete message.wake;
}

export function interruptAll(ledger: Ledger, mission: Mission): void {
  for (const agent of ledger.agentsOf(mission.id)) requestInterrupt(ledger, agent);
}

/** Revokes the agent's token. The host closes its conversation. */
export function retire(ledger: Ledger, agent: Agent): void {
  if (agent.state === 'retired') return;
  agent.state = 'retired';
  delete agent.tokenHash;
  delete agent.attention;
  delete agent.step;
  delete agent.requests;
  ledger.log(ledger.mission(agent.missionId), `${agent.name} retired`);
}

export function close(ledger: Ledger, mission: Mission, status: 'merged' | 'abandoned'): void {
  setStatus(ledger, mission, status);
  delete mission.intent;
  for (const agent of ledger.agentsOf(mission.id)) retire(ledger, agent);
  if (mission.attempts) followAttempts(ledger);
}

export function closeAsMerged(ledger: Ledger, mission: Mission, commit: string, landed: Landed): void {
  mission.mergedCommit = commit;
  mission.landed = landed;
  close(ledger, mission, 'merged');
}
