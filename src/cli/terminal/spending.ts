import type { SpendingView } from '../../tower/queries/results';
import { dollars, hasSpent, markedCost } from '../../tower/queries/spending';
import type { Screen } from './screen';

/** The TOKENS and COST cells of a table. */
export function spendingCells(spending?: SpendingView): [string, string] {
  if (!spending || !hasSpent(spending)) return ['', ''];
  return [`${spending.estimated ? '~' : ''}${spending.tokens}`, markedCost(spending)];
}

/** Explains those marks of `spendingCells` that a table has. */
export function explainMarks(screen: Screen, shown: readonly (SpendingView | undefined)[]): void {
  const notes = [
    shown.some((each) => each?.estimated) && '~ is an estimate.',
    shown.some((each) => each?.costIsPartial) && '+ leaves out agents that report no cost.',
  ].filter(Boolean);
  if (notes.length > 0) screen.next(notes.join(' '));
}

export function spendingInWords({ tokens, estimated, cost, costIsPartial }: SpendingView): string {
  const about = estimated ? 'about ' : '';
  const price = cost === undefined ? '' : `, ${about}${dollars(cost)}${costIsPartial ? ' or more' : ''}`;
  return `${about}${tokens.toLocaleString('en')} tokens${price}`;
}
