import type { Purpose } from '../../scout/wire';
import { EXIT } from '../session';
import type { GlobalOptions } from '../terminal/command-line';
import { printJson, Screen } from '../terminal/screen';
import type { Flags } from './flags';
import { followRun } from './follow';
import { forecastOf, type Plan, planRun } from './plan';
import { resultOf, type RunResult } from './result';
import { type ScoutSession, unlessStopped, withScout } from './session';
import { showPlan, showResult } from './summary';

/** `tower scout run`, and for the purpose `baseline`, `tower scout baseline`. */
export function runScout(purpose: Purpose, flags: Flags, global: GlobalOptions): Promise<void> {
  return withScout('spend', flags, global, async (session) => {
    const screen = new Screen(process.stdout, global);
    session.progress.show('Starting DSH');
    const plan = await unlessStopped(session, planRun(session, purpose, global), 'Nothing was spent.');
    session.progress.end();
    if (flags.dryRun) {
      if (global.json) printJson({ ok: true, dryRun: true, plan });
      else {
        showPlan(screen, plan);
        screen.next('This was a dry run, and nothing was spent.');
      }
      return;
    }

    showPlan(new Screen(process.stderr), plan);
    const result = await carryOut(session, plan);
    session.progress.end();
    process.exitCode ??= result.ok ? EXIT.done : EXIT.refused;
    if (global.json) printJson(result);
    else showResult(screen, result, flags);
  });
}

async function carryOut(session: ScoutSession, plan: Plan): Promise<RunResult> {
  const { scout, stopped } = session;
  const action = plan.purpose === 'baseline' ? 'record-baseline' : 'start';
  const { attempts } = await session.act({ action });
  const earlier = new Set(attempts.filter((card) => card.protected).map(({ id }) => id));
  const state = await followRun(session);
  const wasStopped = stopped.aborted;

  // What is reported below must be on disk.
  await scout.dispose();
  const kept = scout.state().attempts.filter((card) => card.protected && !earlier.has(card.id));
  const newest = plan.purpose === 'baseline' ? (await forecastOf(session)).baseline : null;
  const baseline = newest?.path === plan.baseline?.path ? null : newest;
  const orphans = await session.countOrphans(plan.folder).catch(() => null);
  return resultOf({ plan, state, kept, baseline, orphans, wasStopped });
}
