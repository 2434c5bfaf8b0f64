import type { Usage } from '../../agents/runtime';
import type { Config } from '../config/schema';
import type { Agent } from '../model/records';
import { presetOf } from '../queries/spending';
import { isOpen } from '../rules/lifecycle';
import { addToDays, type Amount, plus, type Spender } from '../store/daily-spending';
import type { Ledger } from '../store/ledger';
import { stopAtLimit } from '../store/transitions';

const MODEL_CHARS = 100;

/** Counts what an agent has spent since its last report, and stops its mission at a limit. */
export function spend(ledger: Ledger, agent: Agent, usage: Usage, config: Config): void {
  const change = amountOf(usage);
  const model = modelOf(usage);
  if (model) agent.modelInUse = model;
  if (usage.totals) agent.totals = usage.totals;

  const own = plus(
    { tokens: agent.tokensUsed, estimated: agent.tokensEstimated ?? 0, cost: agent.cost },
    change,
  );
  Object.assign(agent, {
    tokensUsed: own.tokens,
    tokensEstimated: own.estimated || undefined,
    cost: own.cost,
  });
  addToDays(ledger, { agent: presetOf(agent), model: agent.modelInUse ?? agent.model }, change);

  const mission = ledger.mission(agent.missionId);
  const { tokens, cost } = plus({ ...mission.spent, estimated: 0 }, change);
  Object.assign(mission.spent, { tokens, cost });
  if (!isOpen(mission)) return;
  // Only a rise can reach a limit. A correction downwards must not stop anybody.
  const stopAt = (setting: 'spawn.maxTokens' | 'spawn.maxCost', total = 0, rise = 0): void => {
    const most = config[setting];
    if (most !== null && rise > 0 && total >= most) stopAtLimit(ledger, mission, setting, most);
  };
  stopAt('spawn.maxTokens', tokens, change.tokens);
  stopAt('spawn.maxCost', cost, change.cost);
}

/** A planner has no row that could remember its model. So give the one that it last named, where `usage` has none. */
export function spendOnPlanning(ledger: Ledger, { agent, model }: Spender, usage: Usage): void {
  addToDays(ledger, { agent, model: modelOf(usage) ?? modelOf({ model }) }, amountOf(usage));
}

/** The figures come from another program, and one that is no number would make the state unreadable. */
function amountOf({ tokens, estimated = 0, cost }: Usage): Amount {
  const whole = (count: number): number => (Number.isFinite(count) ? Math.round(count) : 0);
  return { tokens: whole(tokens), estimated: whole(estimated), ...(Number.isFinite(cost) && { cost }) };
}

function modelOf({ model }: Pick<Usage, 'model'>): string | undefined {
  return model?.trim().slice(0, MODEL_CHARS) || undefined;
}
