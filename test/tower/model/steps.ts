// Everything that can happen in the model test. To add a step, add a row; step.ts explains the fields.
import type { Arguments } from '../../support/operation-types';
import {
  AREAS,
  canRewriteBase,
  changeSettings,
  commitOnBase,
  editInWorktree,
  landAnywhere,
  rewriteBase,
  takeNextStrategy,
} from './actions';
import { BASES } from './base';
import { openSuccessor } from './successor';
import type { Call, Step, Turn } from './step';

const STATUSES = [
  'active',
  'paused',
  'blocked',
  'completed',
  'merged',
  'planned',
  'abandoned',
  'abandoned',
] as const;

type Rule = Call<'status'>['allowed'];
const anyone: Rule = () => true;
const editor: Rule = ({ role }) => role === 'editor';
const person: Rule = ({ role }) => role === 'editor' || role === 'terminal';
const tower: Rule = (caller, id) => caller.role === 'tower' || person(caller, id);
const itsWorker: Rule = ({ role, missionId }, id) => role === 'worker' && missionId === id;
const itsReviewer: Rule = ({ role, missionId }, id) => role === 'reviewer' && missionId === id;
const either =
  (one: Rule, other: Rule): Rule =>
  (caller, id) =>
    one(caller, id) || other(caller, id);

const justId = ({ id }: Turn) => ({ id });

const spawn = (weight: Step['weight'], args: Arguments<'spawn'>): Call<'spawn'> => ({
  weight,
  operation: 'spawn',
  args: ({ id }) => ({ id, runtime: 'manual', ...args }),
  allowed: tower,
  async after({ name }, { id, world }, { role = 'worker' }) {
    const others = world.agents.filter((agent) => agent.missionId !== id || agent.role !== role);
    world.agents = [...others, await world.fixture.tower.callerNamed(name)];
  },
});

const check: Omit<Call<'check'>, 'weight'> = {
  operation: 'check',
  args: justId,
  allowed: either(tower, itsWorker),
  after(_, { id, mission, world }) {
    world.accounts[id].checked = world.branchOf(mission).tip;
  },
};

const isUpToDate = ({ mission, world }: Turn) =>
  world.branchOf(mission)?.footing === world.baseOf(mission).tip;
const isChecked = ({ id, mission, world }: Turn) =>
  world.accounts[id].checked === world.branchOf(mission)?.tip;

const review: Omit<Call<'review'>, 'weight'> = {
  operation: 'review',
  args: ({ id, dice }) => ({
    id,
    status: dice.chance(80) ? 'clean' : 'p2',
    merge: dice.chance(85) ? 'merge' : 'hold',
  }),
  // At the command line, only `tower approve` may approve.
  allowed: (caller, id, args) =>
    either(args?.status === 'clean' && args.merge === 'merge' ? editor : person, itsReviewer)(caller, id),
  after(result, { id, world }, { status, merge }) {
    const hasPassed = status === 'clean' && merge === 'merge';
    world.accounts[id].approved = hasPassed ? world.reader.read(result.review.commit).work : undefined;
  },
};

/** Not picked by weight: it is taken whenever fewer than three missions are open. */
export const PLAN: Call<'plan'> = {
  weight: {},
  operation: 'plan',
  args({ world: { open }, dice }) {
    const deps = open.length > 0 && dice.chance(15) ? [open[0].id] : [];
    return { missions: [{ title: 'Work', scope: [dice.pick(AREAS)], deps, base: dice.pick(BASES) }] };
  },
  allowed: tower,
  after({ missions: [{ id }] }, { world }, { missions: [{ base, deps }] }) {
    world.accounts[id] = { base, needs: deps, edits: new Set(), refusedFor: new Set() };
  },
};

export const STEPS: Record<string, Step> = {
  start: spawn({ unstarted: 120 }, { early: true }),
  'take over': spawn({ any: 2 }, { takeover: true }),
  edit: { weight: { empty: 140, conflicted: 80, committed: 30, any: 3 }, act: editInWorktree },
  'commit on the base': { weight: { unstarted: 20, committed: 12, ready: 5, any: 3 }, act: commitOnBase },
  'rewrite the base': {
    weight: { committed: 12, ready: 12, any: 2 },
    when: canRewriteBase,
    act: rewriteBase,
  },
  'rewrite the base after a conflict': {
    weight: { committed: 30 },
    when: (turn) => canRewriteBase(turn) && !!turn.world.branchOf(turn.mission)?.hasMerged,
    act: rewriteBase,
  },
  'change the settings': { weight: { ready: 5, any: 4 }, act: changeSettings },
  // So that even a short run lands under each.
  'take the next strategy': {
    weight: { any: 25 },
    when: ({ world }) => world.lastLandedBy === world.settings.merge.strategy,
    act: takeNextStrategy,
  },
  'let missions land anywhere': { weight: { elsewhere: 50 }, act: landAnywhere },
  commit: {
    weight: { uncommitted: 70, conflicted: 10, any: 2 },
    operation: 'commit',
    args: ({ id }) => ({ id, message: 'Work' }),
    by: 'worker',
    allowed: itsWorker,
  },
  discard: {
    weight: { uncommitted: 10, conflicted: 10 },
    operation: 'discard',
    args: ({ id }) => ({ id, paths: ['.'] }),
    by: 'worker',
    allowed: either(tower, itsWorker),
  },
  inbox: {
    weight: { unread: 120, committed: 5 },
    operation: 'inbox',
    args: () => ({}),
    by: 'worker',
    allowed: anyone,
    after: (_, { id, world }) => world.accounts[id].refusedFor.delete('unread-messages'),
  },
  complete: {
    weight: { committed: 100, any: 2 },
    operation: 'complete',
    args: ({ id }) => ({ id, report: 'Done' }),
    by: 'worker',
    allowed: either(person, itsWorker),
  },
  'ask for scope': {
    weight: { any: 2 },
    operation: 'mission',
    args: ({ id, dice }) => ({ id, scope: [dice.pick(AREAS)] }),
    by: 'worker',
    allowed: either(tower, itsWorker),
  },
  'change its base': {
    weight: { any: 3 },
    operation: 'mission',
    args: ({ id, dice }) => ({ id, base: dice.pick(BASES) }),
    allowed: tower,
    after(_, { id, world }, { base }) {
      world.accounts[id].base = base;
    },
  },
  'change its dependencies': {
    weight: { waiting: 60, any: 1 },
    operation: 'mission',
    args: ({ id, world, dice }) => ({
      id,
      deps: world.open.filter(() => dice.chance(15)).map((dep) => dep.id),
    }),
    allowed: tower,
    after(_, { id, mission, world }, { deps }) {
      // One that came from overlap stays of that kind when it is named again.
      world.accounts[id].needs = [deps].flat().filter((dep) => !mission.orderDeps.includes(dep));
      world.accounts[id].refusedFor.delete('deps-unmerged');
    },
  },
  'set any status': {
    weight: { any: 2 },
    operation: 'mission',
    args: ({ id, dice }) => ({ id, status: dice.pick(STATUSES), note: 'Why' }),
    allowed: tower,
  },
  resume: {
    weight: { paused: 80 },
    operation: 'mission',
    args: ({ id }) => ({ id, status: 'active' }),
    allowed: tower,
  },
  unblock: {
    weight: { blocked: 25 },
    operation: 'mission',
    args: ({ id }) => ({ id, status: 'active', clearBlockers: true }),
    allowed: tower,
  },
  abandon: {
    weight: { stuck: 80 },
    operation: 'mission',
    args: ({ id }) => ({ id, status: 'abandoned', note: 'Stuck' }),
    allowed: tower,
  },
  'start a reviewer': spawn({ unreviewed: 15, ready: 3 }, { role: 'reviewer' }),
  'review by an agent': {
    ...review,
    weight: { unreviewed: 30, ready: 5 },
    when: ({ world, mission }) => !!world.agent(mission, 'reviewer'),
    by: 'reviewer',
  },
  'review by a person': { ...review, weight: { unreviewed: 50, ready: 3 }, by: 'editor' },
  check: { ...check, weight: { unreviewed: 7, ready: 3 } },
  'check for a merge': {
    ...check,
    weight: { ready: 70 },
    when: (turn) => isUpToDate(turn) && !isChecked(turn),
  },
  preflight: { weight: { any: 2 }, operation: 'preflight', args: justId, allowed: anyone },
  diff: { weight: { any: 1 }, operation: 'diff', args: justId, allowed: anyone },
  'diff after a rewrite': {
    weight: { any: 300 },
    when: ({ id, mission, world }) =>
      world.standsOnDropped(mission) && world.accounts[id].shownFrom !== world.branchOf(mission).footing,
    operation: 'diff',
    args: justId,
    allowed: anyone,
    after(_, { id, mission, world }) {
      world.accounts[id].shownFrom = world.branchOf(mission).footing;
    },
  },
  rebase: { weight: { ready: 10, any: 2 }, operation: 'rebase', args: justId, allowed: tower },
  'hand over conflicts': {
    weight: { blocked: 80, committed: 60, unreviewed: 40, ready: 40 },
    when: ({ mission, world }) => world.conflictsWithBase(mission),
    operation: 'rebase',
    args: ({ id }) => ({ id, resolve: true }),
    allowed: tower,
  },
  merge: {
    weight: { unreviewed: 7, elsewhere: 10, ready: 3, any: 2 },
    operation: 'merge',
    args: justId,
    allowed: tower,
  },
  'merge after its checks': {
    weight: { ready: 300 },
    when: (turn) => isUpToDate(turn) && isChecked(turn),
    operation: 'merge',
    args: justId,
    allowed: tower,
  },
  'land all': {
    weight: { unreviewed: 7, waiting: 20, elsewhere: 10, ready: 45 },
    operation: 'land',
    args: () => ({}),
    allowed: tower,
  },
  'land one': {
    weight: { unreviewed: 25, elsewhere: 40, ready: 35 },
    operation: 'land',
    args: ({ id }) => ({ missionIds: [id] }),
    allowed: tower,
  },
  undo: {
    weight: { closed: 40, any: 2 },
    operation: 'undo',
    args: justId,
    allowed: tower,
    after: ({ mission }, turn) => openSuccessor(mission, turn),
  },
  teardown: {
    weight: { closed: 40, any: 2 },
    operation: 'teardown',
    args: ({ dice }) => ({ force: dice.chance(50) }),
    allowed: tower,
  },
  doctor: { weight: { any: 2 }, operation: 'doctor', args: () => ({ fix: true }), allowed: tower },
};
