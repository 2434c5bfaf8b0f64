import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { LIMITS } from '../../platform/limits';
import { parseWholeNumber } from '../../platform/numbers';
import { phrase, type Phrase } from '../../platform/phrase';
import { isRecord } from '../../platform/records';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { fields, filledText, line, list, oneOf, text } from '../calls/parameters';
import { AGENT_NAMES } from '../crew/choice';
import { forecast, forecastResult } from '../crew/forecast';
import { ANY_VALUE, checkedOutBranch, moveRef } from '../git/refs';
import { THE_TOWER } from '../model/callers';
import { invalidArguments } from '../model/errors';
import { resolveDrafts } from '../queries/drafts';
import { previewMission } from '../queries/presentation';
import { missionResult, stringField, stringsField } from '../queries/results';
import { CREW_FIELDS } from '../rules/lifecycle';
import { makePlan, type Plan } from '../rules/planning';
import { normalizeGlob } from '../rules/scope';
import { TrackedFiles } from '../rules/tracked-files';
import { adoptBase, chooseBase, currentBranch } from '../runtime/base';
import type { Context } from '../runtime/context';
import { updateWithinLimit } from '../runtime/state-size';
import { standingFor } from '../store/attempts';
import type { Ledger } from '../store/ledger';

/** A task as a plan gives it, or as tower_status shows it. */
const task = z.preprocess((value: string) => {
  const given: unknown = value;
  return isRecord(given) && typeof given.text === 'string' ? given.text : given;
}, filledText);

const WRONG_ATTEMPTS = `must be a number from 1 to ${LIMITS.attempts}, or a list of as many {agent, model}, where agent is one of ${AGENT_NAMES.join(', ')}`;

const attemptCrew = fields({ agent: oneOf(AGENT_NAMES).optional(), model: line.optional() });

/** A YAML plan gives its numbers as text. */
const attempts = z.preprocess(
  (value: number | z.input<typeof attemptCrew>[]) => {
    const given: unknown = value;
    return typeof given === 'string' ? (parseWholeNumber(given) ?? given) : given;
  },
  z.union(
    [
      z.int(WRONG_ATTEMPTS).min(1, WRONG_ATTEMPTS).max(LIMITS.attempts, WRONG_ATTEMPTS),
      z.array(attemptCrew).min(1, WRONG_ATTEMPTS).max(LIMITS.attempts, WRONG_ATTEMPTS),
    ],
    WRONG_ATTEMPTS,
  ),
);

/** Whose account is spent, and how many times over. */
const SPENDING_FIELDS = [...CREW_FIELDS, 'attempts'] as const;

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
    base: line.optional().describe("The branch to land on; default the repository's base"),
    from: line.optional().describe('A branch whose work it starts with. That branch is left alone'),
    key: line.optional().describe('A name for deps in this plan'),
    agent: oneOf(AGENT_NAMES).optional().describe("Its worker's agent; default the settings'"),
    model: line.optional().describe("That agent's model"),
    reviewerAgent: oneOf(AGENT_NAMES).optional().describe("Its reviewer's agent"),
    reviewerModel: line.optional().describe("That agent's model"),
    attempts: attempts
      .optional()
      .describe("Competing tries, each at full cost: a count, or each one's agent"),
  }),
  LIMITS.missionsPerPlan,
).refine((missions) => missions.length > 0, 'must list a mission');

export const plan = operation({
  description: 'Create missions, all or none. Overlapping builds are ordered by a dependency.',
  next: ['spawn', 'run'],
  roles: [...THE_TOWER, 'planner'],
  writes: true,
  needsNoTrust: true,
  readOnlyFor: ['planner'],
  additive: true,
  restricted: Object.fromEntries(SPENDING_FIELDS.map((name) => [name, THE_TOWER])),
  input: {
    missions: missionDrafts.describe('The missions'),
    dryRun: z.boolean().optional().describe('Check the plan and store nothing'),
  },
  output: success({
    dryRun: z.boolean().describe('Nothing was stored'),
    base: stringField("The repository's base, on which a mission lands unless it names another"),
    missions: z.array(missionResult).describe('The new missions'),
    warnings: stringsField(
      'Scopes that overlap, globs that match nothing, or that you are not on the base branch',
    ),
    forecast: forecastResult.optional(),
  }),
  async run(context, input) {
    const isPlanner = context.caller.role === 'planner';
    if (isPlanner) assertChoosesNoAgent(input.missions);
    const before = await context.store.read();
    const base = before.state.base ?? (await firstBase(context, input.missions));
    const { drafts, tracked } = await resolveDrafts(context, before, base, input.missions);
    const surroundings = { tracked: new TrackedFiles(tracked), shared: context.config['scope.shared'] };
    const draw = (ledger: Ledger): Plan => {
      const { state, now } = ledger;
      const drawn = makePlan(drafts, {
        existing: state.missions,
        lastNumber: state.sequences.mission,
        ...surroundings,
        at: now,
        standingFor: (id) => standingFor(ledger, id),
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

    const dryRun = isPlanner || (input.dryRun ?? false);
    const { missions, warnings } = dryRun ? draw(before) : await updateWithinLimit(context, store);
    if (isPlanner) context.crew?.propose(context.caller, input.missions);
    for (const { id, origin } of dryRun ? [] : missions) {
      // This keeps the work even if its branch is deleted before the mission starts.
      if (origin) await moveRef(context.git, `refs/tower/from/${id}`, { from: ANY_VALUE, to: origin.commit });
    }
    const isBaseImplied = input.missions.some(
      (draft) => draft.base === undefined && draft.from === undefined,
    );
    const open = new Set([...before.openMissions, ...missions].map(({ id }) => id));
    const openDepsOf = ({ deps }: { deps: string[] }): string[] => deps.filter((id) => open.has(id));
    const cost = forecast(before, context.config, missions);
    return {
      ok: true,
      dryRun,
      base,
      missions: missions.map((mission) => previewMission(mission, { base, now: before.now, openDepsOf })),
      warnings: [...(isBaseImplied ? await warnIfElsewhere(context, base) : []), ...warnings],
      ...(cost && { forecast: cost }),
    };
  },
});

/** Whose account is spent is the person's choice, and text in the repository can sway a planner. */
function assertChoosesNoAgent(drafts: z.output<typeof missionDrafts>): void {
  const given = SPENDING_FIELDS.filter((field) => drafts.some((draft) => draft[field] !== undefined));
  if (given.length === 0) return;
  throw new CodedError(
    'not-authorized',
    `The user chooses agents, models and attempts. Plan again without ${given.join(', ')}.`,
  );
}

/** The checkout's branch, unless that is the very work that a mission is to land on another. */
async function firstBase(
  context: Context,
  drafts: readonly { base?: string; from?: string }[],
): Promise<string> {
  const current = await currentBranch(context);
  return chooseBase(context, drafts.find(({ from }) => from !== undefined && from === current)?.base);
}

/** People expect a mission to start from the work in front of them. */
async function warnIfElsewhere({ git, repository }: Context, base: string): Promise<Phrase[]> {
  const branch = await checkedOutBranch(git.at(repository.foundIn));
  if (branch === undefined || branch === base) return [];
  return [
    phrase(
      'You are on {0}, but missions start from {1} and land there. To build on {0}, give it as their base.',
      branch,
      base,
    ),
  ];
}
