import { l10n } from 'vscode';
import type { AgentView, SpendingView } from '../../tower/queries/results';
import { dollars, hasSpent, markedCost, spendingOf } from '../../tower/queries/spending';
import { oneLine } from '../ui/plain-text';
import { joined } from './wording';

/** Such as "about 12,000 tokens · about $0.42". Empty where nothing was spent. */
export function amountSpent(spending: SpendingView): string {
  if (!hasSpent(spending)) return '';
  const { tokens, estimated, cost, costIsPartial } = spending;
  const marked = (amount: string): string => (estimated ? l10n.t('about {0}', amount) : amount);
  const price = cost !== undefined && marked(dollars(cost));
  return joined(
    marked(l10n.t('{0} tokens', tokens.toLocaleString())),
    price && costIsPartial ? l10n.t('{0} or more', price) : price,
  );
}

/** For a card, where the words would not fit. It has the marks of the command line's tables. */
export function amountInBrief(spending: SpendingView): string {
  if (!hasSpent(spending)) return '';
  const tokens = `${spending.estimated ? '~' : ''}${spending.tokens.toLocaleString()}`;
  return joined(l10n.t('{0} tokens', tokens), markedCost(spending));
}

/** Such as "claude, codex · opus, gpt-5". */
export function whoSpent({ presets, models }: SpendingView): string {
  return oneLine(joined(presets.join(', '), models.join(', ')));
}

/** Its preset and model. An ACP agent that has no preset goes by its runtime. */
export function agentKind(agent: AgentView): string {
  return joined(agent.runtime === 'acp' && !agent.agent && 'ACP', whoSpent(spendingOf([agent])));
}

export function sandboxNote({ sandboxed, state }: AgentView): string | false {
  return sandboxed === false && state !== 'retired' && l10n.t('no sandbox');
}
