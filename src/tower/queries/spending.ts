import type { DailySpending } from '../model/records';
import { plus } from '../store/daily-spending';
import type { AgentView, SpendingView } from './results';

type Part = Omit<DailySpending, 'day'>;
type Spender = Pick<
  AgentView,
  'runtime' | 'agent' | 'model' | 'modelInUse' | 'tokensUsed' | 'tokensEstimated' | 'cost'
>;

/** DSH's own runtime needs no preset, and goes by the same name. */
export function presetOf({ agent, runtime }: Pick<Spender, 'agent' | 'runtime'>): string | undefined {
  return agent ?? (runtime === 'dsh' ? 'dsh' : undefined);
}

export function totalOf(parts: readonly Part[]): SpendingView {
  const { tokens, estimated, cost } = parts.reduce(plus, { tokens: 0, estimated: 0 });
  const isPartial = cost !== undefined && parts.some((part) => part.tokens > 0 && part.cost === undefined);
  return {
    tokens,
    estimated: estimated > 0,
    ...(cost !== undefined && { cost }),
    ...(isPartial && { costIsPartial: true }),
    presets: [...new Set(parts.flatMap(({ agent }) => agent ?? []))],
    models: [...new Set(parts.flatMap(({ model }) => model ?? []))],
  };
}

/** Over their whole lives. What counts against a mission's limits starts again when a person lifts one. */
export function spendingOf(agents: readonly Spender[]): SpendingView {
  return totalOf(
    agents.map((agent) => ({
      agent: presetOf(agent),
      model: agent.modelInUse ?? agent.model,
      tokens: agent.tokensUsed,
      estimated: agent.tokensEstimated ?? 0,
      cost: agent.cost,
    })),
  );
}

export function hasSpent({ tokens, cost = 0 }: SpendingView): boolean {
  return tokens > 0 || cost > 0;
}

/** Less than a cent would read as nothing. */
export function dollars(cost: number): string {
  return `$${cost.toFixed(cost > 0 && cost < 0.01 ? 4 : 2)}`;
}

/** For tables: `~` marks an estimate, and `+` a sum that leaves out some agents. Empty where none reports cost. */
export function markedCost({ estimated, cost, costIsPartial }: SpendingView): string {
  return cost === undefined ? '' : `${estimated ? '~' : ''}${dollars(cost)}${costIsPartial ? '+' : ''}`;
}
