import type { Config } from '../config/schema';
import type { Agent } from '../model/records';
import { isOpen } from '../rules/lifecycle';
import { isRunning, type Ledger } from '../store/ledger';
import { requestInterrupt, stopAtLimit } from '../store/transitions';
import { beginTurn, isHeld } from './turns';

/** Records work that an agent began without a prompt. It counts as an automatic wake-up, and obeys the same stops. */
export function beginOwnTurn(ledger: Ledger, agent: Agent, config: Config): void {
  if (agent.state === 'retired' || isRunning(agent)) return;
  const mission = ledger.mission(agent.missionId);
  beginTurn(ledger, agent);
  ledger.log(mission, `${agent.name} went on by itself`);
  if (isHeld(ledger, agent)) requestInterrupt(ledger, agent);
  else if (mission.spent.wakes >= config['spawn.maxWakes']) {
    stopAtLimit(ledger, mission, 'spawn.maxWakes', config['spawn.maxWakes']);
  } else mission.spent.wakes++;
}

export function stopLongTurn(ledger: Ledger, agent: Agent, longestMs: number): void {
  const mission = ledger.mission(agent.missionId);
  if (isRunning(agent) && isOpen(mission)) stopAtLimit(ledger, mission, 'spawn.maxTurnMs', longestMs);
}
