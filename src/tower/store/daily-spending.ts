import type { DailySpending } from '../model/records';
import type { Ledger } from './ledger';

export const DAYS_KEPT = 60;
/** Agents name their models themselves. Beyond this many rows in a day, new names are left out. */
const ROWS_A_DAY = 20;

export type Spender = Pick<DailySpending, 'agent' | 'model'>;
/** A total, or a change of one, which may be negative. */
export type Amount = Pick<DailySpending, 'tokens' | 'estimated' | 'cost'>;

/** No part of the total goes below zero. It has a cost only once one was reported. */
export function plus(total: Amount, change: Amount): Amount {
  const tokens = within(total.tokens + change.tokens, Number.MAX_SAFE_INTEGER);
  const estimated = within(total.estimated + change.estimated, tokens);
  if (total.cost === undefined && change.cost === undefined) return { tokens, estimated };
  // Rounded, or sums of cents would end in 0.30000000000000004 and miss a limit by as little.
  const cost = Number(((total.cost ?? 0) + (change.cost ?? 0)).toFixed(9));
  return { tokens, estimated, cost: within(cost, Number.MAX_SAFE_INTEGER) };
}

function within(value: number, most: number): number {
  return Math.min(Math.max(value, 0), most);
}

function localDay(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function addToDays({ state, now }: Ledger, spender: Spender, change: Amount): void {
  const rows = state.spending ?? [];
  const rest = correctEstimates(rows, spender, change);
  add(rowOf(rows, localDay(now), spender), rest);

  const used = rows.filter(({ tokens, cost }) => tokens > 0 || cost);
  const kept = new Set([...new Set(used.map(({ day }) => day))].sort().slice(-DAYS_KEPT));
  if (state.spending ?? used.length > 0) state.spending = used.filter(({ day }) => kept.has(day));
}

/**
 * A correction belongs to the days of the estimates that it replaces, since a turn may cross midnight.
 * Returns what is left of the change for today.
 */
function correctEstimates(rows: DailySpending[], spender: Spender, change: Amount): Amount {
  const isOtherModel = ({ model }: DailySpending): number => Number(model !== spender.model);
  const estimates = rows
    .filter(({ agent, estimated }) => agent === spender.agent && estimated > 0)
    .sort((a, b) => b.day.localeCompare(a.day) || isOtherModel(a) - isOtherModel(b));
  let rest = change;
  for (const row of estimates) {
    if (rest.estimated >= 0) break;
    const replaced = Math.min(row.estimated, -rest.estimated);
    const correction = times(rest, replaced / -rest.estimated);
    // Some agents name their model only with the exact figure. The estimate then moves to that model.
    const moved = { ...times(row, replaced / row.tokens), estimated: replaced };
    add(row, times(moved, -1));
    const target = rowOf(rows, row.day, spender);
    add(target, moved);
    add(target, correction);
    const left = times(rest, 1 - replaced / -rest.estimated);
    rest = { ...left, tokens: rest.tokens - correction.tokens };
  }
  return rest;
}

function times({ tokens, estimated, cost }: Amount, factor: number): Amount {
  return {
    tokens: Math.round(tokens * factor),
    estimated: Math.round(estimated * factor),
    ...(cost !== undefined && factor !== 0 && { cost: cost * factor }),
  };
}

function add(row: DailySpending, change: Amount): void {
  Object.assign(row, plus(row, change));
}

function rowOf(rows: DailySpending[], day: string, { agent, model }: Spender): DailySpending {
  const ofDay = rows.filter((row) => row.day === day);
  const known = ofDay.find((row) => row.agent === agent && row.model === model);
  if (known) return known;
  if (model !== undefined && ofDay.length >= ROWS_A_DAY) return rowOf(rows, day, { agent });
  const row = { day, agent, model, tokens: 0, estimated: 0 };
  rows.push(row);
  return row;
}
