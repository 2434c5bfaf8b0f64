import * as z from 'zod';
import { LIMITS } from '../../platform/limits';
import { isRecord } from '../../platform/records';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { fields, filledText, line, list, oneOf, text } from '../calls/parameters';
import { THE_TOWER } from '../model/callers';
import { invalidArguments } from '../model/errors';
import { previewMission } from '../queries/presentation';
import { missionResult, stringsField } from '../queries/results';
import { ScopeIndex } from '../rules/overlap';
import { makePlan, type Plan } from '../rules/planning';
import { normalizeGlob } from '../rules/scope';
import { adoptBase, chooseBase } from '../runtime/base';
import { update } from '../runtime/context';
import type { Ledger } from '../store/ledger';

/** A task as a plan gives it, or as tower_status shows it. */
const task = z.preprocess((value: string) => {
  const given: unknown = value;
  return isRecord(given) && typeof given.text === 'string' ? given.text : given;
}, filledText);

export const missionDrafts = list(
  fields({
    title: line.describe('What will be different afterwards'),
    scope: list(line.transform(normalizeGlob))
      .default([])
      .describe('Globs or folders it may change; !glob excludes. A build needs one'),
    kind: oneOf(['build', 'survey']).default('build').describe('A survey only investigates and reports'),
    tasks: list(task).default([]).describe('Checkable steps'),
    deps: list(line, LIMITS.missionsPerPlan)
      .default([])
      .describe('Mission ids, or keys of this plan, that must merge first'),
    context: text.default('').describe('All that the worker needs to know'),
    key: line.optional().describe('A name for deps in this plan'),
  }),
  LIMITS.missionsPerPlan,
).refine((missions) => missions.length > 0, 'must list a mission');

export const plan = operation({
  description: 'Create missions, all or none. Overlapping builds are ordered by a dependency.',
  next: ['spawn', 'run'],
  roles: [...THE_TOWER, 'planner'],
  writes: true,
  input: {
    missions: missionDrafts.describe('The missions'),
    dryRun: z.boolean().optional().describe('Check the plan and store nothing'),
  },
  output: success({
    dryRun: z.boolean().describe('Nothing was stored'),
    missions: z.array(missionResult).describe('The new missions'),
    warnings: stringsField('Overlaps, and globs that match nothing'),
  }),
  async run(context, input) {
    const before = await context.store.read();
    const base = before.state.base ?? (await chooseBase(context));
    const tracked = await context.history.files((await context.history.baseTip(base)).tree);
    const drafts = input.missions.map((draft) => ({
      ...draft,
      tasks: draft.tasks.map((item) => ({ text: item.trim(), status: 'open' as const })),
    }));
    const draw = ({ state, now }: Ledger): Plan => {
      const scopes = new ScopeIndex(tracked, context.config['scope.shared']);
      const drawn = makePlan(drafts, {
        existing: state.missions,
        lastNumber: state.sequences.mission,
        scopes,
        at: now,
      });
      if (drawn.problems.length > 0) throw invalidArguments(drawn.problems);
      return drawn;
    };
    const store = (ledger: Ledger): Plan => {
      const drawn = draw(ledger);
      if (ledger.state.base === null) adoptBase(ledger, base);
      ledger.state.sequences.mission += drawn.missions.length;
      ledger.state.missions.push(...drawn.missions);
      for (const mission of drawn.missions) ledger.log(mission, 'planned');
      return drawn;
    };

    const isPlanner = context.caller.role === 'planner';
    const dryRun = isPlanner || (input.dryRun ?? false);
    const { missions, warnings } = dryRun ? draw(before) : await update(context, store);
    if (isPlanner) context.crew?.propose(context.caller, input.missions);
    return { ok: true, dryRun, missions: missions.map(previewMission), warnings };
  },
});
