import { ENOUGH_PROBES } from '../../scout/folder/baselines';
import { NOTICES } from '../../scout/messages';
import type { AttemptView, BaselineView, Comparison, Outcome, ScoutState } from '../../scout/wire';
import type { Plan } from './plan';

export interface Blocker {
  code: 'probes-failed' | 'baseline-short' | 'keep-unsaved' | 'not-confirmed';
  detail: string;
  remedy: string;
  actions: [];
}

export type Catch = Pick<
  AttemptView,
  'id' | 'number' | 'title' | 'z' | 'score' | 'hits' | 'preview' | 'cutOff' | 'error'
>;

/** What `tower scout run --json` and `tower scout baseline --json` print. */
export interface RunResult {
  ok: boolean;
  blockers: Blocker[];
  plan: Plan;
  endedBy: 'cap' | 'token-limit' | 'catch' | 'failures' | 'signal';
  /** The outcomes add up to `launched`. */
  totals: Record<Exclude<Outcome, 'pending'> | 'launched' | 'tokens', number>;
  catches: Catch[];
  comparison: Comparison | null;
  /** The one that was just recorded, if it has enough probes to be used. */
  baseline: BaselineView | null;
  /** The probes of this run and earlier ones that a sweep would delete. Null where DSH could not tell. */
  orphans: number | null;
}

interface Ending extends Pick<RunResult, 'plan' | 'baseline' | 'orphans'> {
  state: ScoutState;
  /** The cards that this run kept. */
  kept: AttemptView[];
  wasStopped: boolean;
}

export function resultOf(ending: Ending): RunResult {
  const { plan, state, baseline, orphans } = ending;
  const { launched, kept, discarded, recorded, failed, empty, stopped, tokens, comparison } = state;
  const blockers = blockersOf(ending);
  return {
    ok: blockers.length === 0,
    blockers,
    plan,
    endedBy: causeOf(ending),
    totals: { launched, kept, discarded, recorded, failed, empty, stopped, tokens },
    catches: ending.kept.map(({ id, number, title, z, score, hits, preview, cutOff, error }) => ({
      ...{ id, number, title, z, score, hits, preview, cutOff, error },
    })),
    ...{ comparison, baseline, orphans },
  };
}

function causeOf({ state: { lastError, pausedBy }, wasStopped }: Ending): RunResult['endedBy'] {
  if (wasStopped) return 'signal';
  if (lastError === NOTICES.tokenLimit) return 'token-limit';
  if (pausedBy === 'match') return 'catch';
  return pausedBy === 'failures' ? 'failures' : 'cap';
}

function blockersOf({ state, kept, baseline }: Ending): Blocker[] {
  const blockers: Blocker[] = [];
  const block = (code: Blocker['code'], detail: string, remedy: string): void =>
    void blockers.push({ code, detail, remedy, actions: [] });
  const { lastError, launched, failed, empty, recorded, attempts } = state;

  // A run of one or two probes ends before the breaker can trip.
  const firstError = attempts.find(({ status }) => status === 'error')?.error ?? NOTICES.emptyProbes;
  const breaker = lastError === NOTICES.tokenLimit ? null : lastError;
  const failure = breaker ?? (failed + empty === launched ? firstError : null);
  if (failure !== null) block('probes-failed', failure, 'Correct that, and run the command again.');

  if (state.purpose === 'baseline' && !baseline) {
    const detail = `A baseline needs ${ENOUGH_PROBES} probes, and this recording has ${recorded}. No run will use it.`;
    block(
      'baseline-short',
      detail,
      lastError === NOTICES.tokenLimit ? 'Record it again with a higher --max-tokens.' : 'Record it again.',
    );
  }
  for (const { id, error } of kept.filter(({ unsaved }) => unsaved)) {
    block(
      'keep-unsaved',
      `The Keep of ${id} was not saved. ${error}`,
      'Do not sweep this folder while you need that conversation.',
    );
  }
  return blockers;
}
