import type { Agent } from '../model/records';
import type { Project } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import { endTurn, type TurnEnd } from './turns';

export function isRecordedAsLive({ state }: Agent): boolean {
  return state === 'running' || state === 'starting';
}

/** Records that the agent's host no longer runs it. */
export function markLost(ledger: Ledger, agent: Agent): void {
  agent.state = 'interrupted';
  // One that was told to stop would have stopped anyway.
  if (!agent.interruptRequested) agent.stoppedWithHost = true;
  delete agent.interruptRequested;
  delete agent.step;
  delete agent.requests;
  ledger.log(ledger.mission(agent.missionId), `${agent.name} was interrupted when its host went`);
}

/** Records the end of a turn while its host shuts down. Whatever the agent says of that end, it is not its fault. */
export function endTurnWithHost(ledger: Ledger, agent: Agent, end: TurnEnd, lastWords: string): void {
  const isCutShort = end.outcome !== 'completed' && isRecordedAsLive(agent);
  if (isCutShort) markLost(ledger, agent);
  endTurn(ledger, agent, isCutShort ? { ...end, outcome: 'aborted' } : end, lastWords);
}

/** In a copied or moved repository, the roster's running agents are those of a host that lives on elsewhere. */
export async function forgetForeignAgents(
  { store }: Project,
  isHostForeign: () => Promise<boolean>,
): Promise<void> {
  const seen = new Set((await store.read()).state.roster.filter(isRecordedAsLive).map(turnOf));
  if (seen.size === 0 || !(await isHostForeign())) return;
  await store.update('host', (ledger) => {
    for (const agent of ledger.state.roster.filter(isRecordedAsLive)) {
      if (seen.has(turnOf(agent))) markLost(ledger, agent);
    }
  });
}

/** Differs once a host of this repository has resumed the agent. */
function turnOf({ name, host, lastActivity }: Agent): string {
  return JSON.stringify([name, host?.pid, lastActivity]);
}
