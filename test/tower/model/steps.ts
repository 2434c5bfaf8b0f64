// Everything that can happen in the model test. To add a step, add a row; step.ts explains the fields.
import { existsSync } from 'node:fs';
import type { Arguments } from '../../support/operation-types';
import { Folder } from '../../support/repository';
import type { Call, Step, Turn } from './step';

const AREAS = ['a', 'b', 'c'];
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

const review: Omit<Call<'review'>, 'weight'> = {
  operation: 'review',
  args: ({ id, dice }) => ({
    id,
    status: dice.chance(80) ? 'clean' : 'p2',
    merge: dice.chance(85) ? 'merge' : 'hold',
  }),
  allowed: either(editor, itsReviewer),
  after(result, { id, world }, { status, merge }) {
    if (status === 'clean' && merge === 'merge') {
      world.approved.set(id, world.changeOf(world.base, result.review.commit));
    } else world.approved.delete(id);
  },
};

/** Not picked by weight: it is taken whenever fewer than three missions are open. */
export const PLAN: Call<'plan'> = {
  weight: {},
  operation: 'plan',
  args({ world: { open }, dice }) {
    const deps = open.length > 0 && dice.chance(20) ? [open[0].id] : [];
    return { missions: [{ title: 'Work', scope: [dice.pick(AREAS)], deps }] };
  },
  allowed: tower,
};

export const STEPS: Record<string, Step> = {
  start: spawn({ unstarted: 80 }, { early: true }),
  'take over': spawn({ any: 2 }, { takeover: true }),
  edit: { weight: { empty: 80, committed: 15, any: 4 }, act: editInWorktree },
  'commit on the base': { weight: { any: 2 }, act: commitOnBase },
  commit: {
    weight: { uncommitted: 60, any: 2 },
    operation: 'commit',
    args: ({ id }) => ({ id, message: 'Work' }),
    by: 'worker',
    allowed: itsWorker,
  },
  discard: {
    weight: { uncommitted: 20 },
    operation: 'discard',
    args: ({ id }) => ({ id, paths: ['.'] }),
    by: 'worker',
    allowed: either(tower, itsWorker),
  },
  inbox: { weight: { committed: 10 }, operation: 'inbox', args: () => ({}), by: 'worker', allowed: anyone },
  complete: {
    weight: { committed: 55, any: 2 },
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
    weight: { blocked: 40 },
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
  'review by a person': { ...review, weight: { unreviewed: 25, ready: 5 }, by: 'editor' },
  check: {
    weight: { unreviewed: 7, ready: 5 },
    operation: 'check',
    args: justId,
    allowed: either(tower, itsWorker),
  },
  preflight: { weight: { any: 2 }, operation: 'preflight', args: justId, allowed: anyone },
  rebase: { weight: { any: 2 }, operation: 'rebase', args: justId, allowed: tower },
  'hand over conflicts': {
    weight: { blocked: 40 },
    operation: 'rebase',
    args: ({ id }) => ({ id, resolve: true }),
    allowed: tower,
  },
  merge: { weight: { unreviewed: 7, ready: 5, any: 2 }, operation: 'merge', args: justId, allowed: tower },
  'land all': { weight: { unreviewed: 7, ready: 29 }, operation: 'land', args: () => ({}), allowed: tower },
  'land one': {
    weight: { unreviewed: 7, ready: 29 },
    operation: 'land',
    args: ({ id }) => ({ missionIds: [id] }),
    allowed: tower,
  },
  undo: { weight: { closed: 40, any: 2 }, operation: 'undo', args: justId, allowed: tower },
  teardown: {
    weight: { closed: 40, any: 2 },
    operation: 'teardown',
    args: ({ dice }) => ({ force: dice.chance(50) }),
    allowed: tower,
  },
  doctor: { weight: { any: 2 }, operation: 'doctor', args: () => ({ fix: true }), allowed: tower },
};

/** Now and then outside the scope, or in a file that breaks the check. */
function editInWorktree({ mission: { worktree, scope }, world, dice }: Turn) {
  if (!worktree || !existsSync(worktree.path)) return;
  const tree = new Folder(worktree.path);
  const folder = dice.chance(93) ? scope[0] : 'stray';
  const name = dice.chance(7) ? 'broken' : dice.pick(['1', '2', '3', '4']);
  const files = { [`${folder}/${name}`]: world.newLine() };
  if (dice.chance(50)) tree.commit(files);
  else tree.write(files);
}

function commitOnBase({ world, dice }: Turn) {
  const { repo } = world;
  const file = dice.chance(70) ? 'user.txt' : `${dice.pick(AREAS)}/1`;
  repo.write({ [file]: world.newLine() });
  repo.git('add', file);
  repo.git('commit', '-m', 'Mine');
  world.base = repo.head();
}
