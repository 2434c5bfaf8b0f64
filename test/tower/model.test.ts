// Random operations by every role, against real git. A longer run: TOWER_MODEL_STEPS=12400 TOWER_MODEL_SEED=11.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { EDITOR, TERMINAL, TOWER } from '../../src/tower/model/callers';
import { Folder } from '../support/repository';
import { TowerFixture } from '../support/tower';

const STEPS = Number(process.env.TOWER_MODEL_STEPS ?? 240);
const SEED = Number(process.env.TOWER_MODEL_SEED ?? 1);
const STEPS_PER_REPOSITORY = Math.min(200, STEPS / 2);
const AREAS = ['a', 'b', 'c'];
const FINAL = ['merged', 'abandoned'];
const TOWER_ROLES = ['tower', 'terminal', 'editor'];

/** The test's own account of who may do what. */
function mayCall({ role, missionId }, name, args) {
  const isTower = TOWER_ROLES.includes(role);
  const isOwnWorker = role === 'worker' && missionId === args.id;
  if (['preflight', 'status', 'inbox'].includes(name)) return true;
  if (name === 'commit') return isOwnWorker;
  if (name === 'complete') return isOwnWorker || role === 'terminal' || role === 'editor';
  if (name === 'review') return role === 'editor' || (role === 'reviewer' && missionId === args.id);
  if (name === 'mission') return isTower || (isOwnWorker && !args.status);
  return isTower || (isOwnWorker && ['check', 'discard'].includes(name));
}

class World {
  missions = [];
  agents = [];
  /** Verdicts that were given, with the change that each was given on. */
  verdicts = new Map();
  setAside = new Set();
  tally = {};
  edits = 0;

  constructor(fixture, dice, requireReview) {
    Object.assign(this, { fixture, repo: fixture.repo, dice, requireReview, base: fixture.repo.head() });
  }

  pick(options) {
    return options[this.dice.next().value % options.length];
  }

  chance(percent) {
    return this.dice.next().value % 100 < percent;
  }

  /** What a branch changes, in a form that a clean rebase leaves alone. */
  changeOf(base, tip) {
    return this.repo
      .git('diff', '--no-renames', '--unified=0', `${base}...${tip}`)
      .replace(/^(index|@@).*/gm, '');
  }

  async step() {
    const open = this.missions.filter(({ status }) => !FINAL.includes(status));
    if (open.length < 3) {
      return this.act(TOWER, 'plan', {
        missions: [
          {
            title: 'Work',
            scope: [this.pick(AREAS)],
            deps: open.length && this.chance(20) ? [open[0].id] : [],
          },
        ],
      });
    }
    const mission = this.pick(this.chance(90) ? open : this.missions);
    const [name, args, rightful] = this.chance(75) ? this.sensibleMove(mission) : this.anyMove(mission);
    if (name === 'edit') return this.edit(mission);
    if (name === 'user') return this.userCommits();
    const everyone = [
      TOWER,
      TERMINAL,
      EDITOR,
      ...this.agents.filter(({ missionId }) => open.some(({ id }) => id === missionId)),
    ];
    return this.act(this.chance(85) ? (rightful ?? TOWER) : this.pick(everyone), name, args);
  }

  agent({ id }, role) {
    return this.agents.findLast((agent) => agent.missionId === id && agent.role === role);
  }

  sensibleMove(mission) {
    const { id, status, worktree } = mission;
    const worker = this.agent(mission, 'worker');
    if (FINAL.includes(status)) {
      return this.pick([
        ['undo', { id }],
        ['teardown', { force: this.chance(50) }],
      ]);
    }
    if (this.setAside.has(id) && this.chance(25)) {
      return ['mission', { id, status: 'abandoned', note: 'Stuck' }];
    }
    if (!worker) return ['spawn', { id, runtime: 'manual', early: true }];
    if (status === 'blocked') {
      return this.pick([
        ['rebase', { id, resolve: true }],
        ['mission', { id, status: 'active', clearBlockers: true }],
      ]);
    }
    if (status === 'paused') return ['mission', { id, status: 'active' }];
    if (status === 'active') {
      if (new Folder(worktree.path).git('status', '--porcelain')) {
        return this.chance(75)
          ? ['commit', { id, message: 'Work' }, worker]
          : ['discard', { id, paths: ['.'] }, worker];
      }
      if (this.repo.git('rev-list', '--count', `main..${worktree.branch}`) === '0') return ['edit'];
      return this.pick([
        ['edit'],
        ['inbox', {}, worker],
        ['complete', { id, report: 'Done' }, worker],
        ['complete', { id, report: 'Done' }, worker],
      ]);
    }
    const verdict = {
      id,
      status: this.chance(80) ? 'clean' : 'p2',
      merge: this.chance(85) ? 'merge' : 'hold',
    };
    const reviewer = this.agent(mission, 'reviewer');
    const isReady = !this.requireReview || this.verdicts.get(id);
    if (isReady && this.chance(60)) {
      return this.pick([
        ['land', {}],
        ['land', { missionIds: [id] }],
      ]);
    }
    return this.pick([
      ['land', {}],
      ['land', { missionIds: [id] }],
      ['merge', { id }],
      ['check', { id }],
      ['review', verdict, EDITOR],
      reviewer && this.chance(70)
        ? ['review', verdict, reviewer]
        : ['spawn', { id, role: 'reviewer', runtime: 'manual' }],
    ]);
  }

  anyMove(mission) {
    const { id } = mission;
    const worker = this.agent(mission, 'worker');
    return this.pick([
      ['edit'],
      ['edit'],
      ['user'],
      ['merge', { id }],
      ['rebase', { id }],
      ['preflight', { id }],
      ['commit', { id, message: 'Work' }, worker],
      ['complete', { id, report: 'Done' }, worker],
      [
        'mission',
        {
          id,
          status: this.pick([
            'active',
            'paused',
            'blocked',
            'completed',
            'merged',
            'planned',
            'abandoned',
            'abandoned',
          ]),
          note: 'Why',
        },
      ],
      ['mission', { id, scope: [this.pick(AREAS)] }, worker],
      ['spawn', { id, runtime: 'manual', takeover: true }],
      ['undo', { id }],
      ['teardown', { force: this.chance(50) }],
      ['doctor', { fix: true }],
    ]);
  }

  /** Work with plain files and git, now and then outside the scope or breaking the check. */
  edit({ worktree, scope }) {
    if (!worktree || !existsSync(worktree.path)) return;
    const tree = new Folder(worktree.path);
    const file = `${this.chance(93) ? scope[0] : 'stray'}/${this.chance(7) ? 'broken' : this.pick(['1', '2', '3', '4'])}`;
    const files = { [file]: `edit ${++this.edits}\n` };
    if (this.chance(50)) tree.commit(files);
    else tree.write(files);
  }

  userCommits() {
    const file = this.chance(70) ? 'user.txt' : `${this.pick(AREAS)}/1`;
    this.repo.write({ [file]: `user ${++this.edits}\n` });
    this.repo.git('add', file);
    this.repo.git('commit', '-m', 'Mine');
    this.base = this.repo.head();
  }

  async act(caller, name, args) {
    const before = this.fixture.stateDir.has('state.json') ? this.fixture.stateDir.read('state.json') : '';
    const known = this.missions.find(({ id }) => id === args.id);
    const result = await this.fixture.call(name, args, caller).catch((error) => ({ ok: false, error }));
    const said = `${caller.role} ${name} ${JSON.stringify(args)}: ${result.error?.message ?? JSON.stringify(result).slice(0, 300)}`;
    this.tally[result.ok ? name : 'refused'] = (this.tally[result.ok ? name : 'refused'] ?? 0) + 1;

    assert.ok(
      !['tool-internal', 'git-failed', 'state-locked', 'workspace-busy'].includes(result.error?.code),
      said,
    );
    assert.doesNotMatch(JSON.stringify(result), /operation-failed|repair-failed/, said);
    if (!mayCall(caller, name, args)) {
      assert.equal(result.error?.code, 'not-authorized', said);
      assert.equal(this.fixture.stateDir.read('state.json'), before, said);
    }
    if (result.ok && name === 'spawn') {
      this.agents = [
        ...this.agents.filter(
          ({ missionId, role }) => missionId !== args.id || role !== (args.role ?? 'worker'),
        ),
        await this.fixture.tower.callerNamed(result.name),
      ];
    }
    for (const { missionId } of result.failed ?? []) this.setAside.add(missionId);
    if (result.ok && name === 'review') {
      const passes = args.status === 'clean' && args.merge === 'merge';
      this.verdicts.set(known.id, passes && this.changeOf(this.base, result.review.commit));
    }
    await this.checkInvariants(said, result);
  }

  async checkInvariants(said, result) {
    const earlier = this.missions;
    const { missions, total } = await this.fixture.must('status', { limit: 100 });
    this.missions = missions;
    assert.equal(new Set(missions.map(({ id }) => id)).size, total, said);
    for (const { id, status } of earlier.filter((mission) => FINAL.includes(mission.status))) {
      assert.equal(missions.find((mission) => mission.id === id).status, status, said);
    }

    const gained = this.repo
      .git('rev-list', '--first-parent', '--reverse', '--parents', 'main', `^${this.base}`)
      .split('\n')
      .filter(Boolean);
    for (const [commit, parent, tip] of gained.map((line) => line.split(' '))) {
      assert.equal(parent, this.base, said);
      if (commit !== result.revertCommit) this.assertGated(earlier, commit, tip, said);
      this.base = commit;
    }
    assert.equal(this.repo.git('status', '--porcelain', '--branch'), '## main\n M README.md', said);
    if (gained.length > 0 && !result.revertCommit) {
      assert.doesNotMatch(this.repo.git('ls-files'), /broken/, said);
    }
  }

  assertGated(earlier, commit, tip, said) {
    const { id } = this.missions.find(({ mergedCommit }) => mergedCommit === commit);
    const mission = earlier.find((each) => each.id === id);
    assert.deepEqual([mission.status, mission.blockers], ['completed', []], said);
    for (const dep of mission.deps) {
      assert.ok(FINAL.includes(this.missions.find((each) => each.id === dep).status), said);
    }
    assert.equal(
      this.repo.git('merge-tree', '--write-tree', this.base, tip),
      this.repo.git('rev-parse', `${commit}^{tree}`),
      said,
    );
    for (const file of this.repo
      .git('diff', '--name-only', '--no-renames', this.base, commit)
      .split('\n')
      .filter(Boolean)) {
      assert.ok(mission.scope.includes(file.split('/')[0]), `${file}, ${said}`);
    }
    if (this.requireReview) assert.equal(this.changeOf(this.base, tip), this.verdicts.get(id), said);
    this.tally.merged = (this.tally.merged ?? 0) + 1;
  }
}

describe('random operations by every role', () => {
  it(`keep the invariants for ${STEPS} steps from seed ${SEED}`, async function () {
    this.timeout(STEPS * 2000);
    const dice = fc.sample(fc.noBias(fc.nat()), { seed: SEED, numRuns: STEPS * 16 }).values();
    const tally = {};
    for (let round = 0; round * STEPS_PER_REPOSITORY < STEPS; round++) {
      const requireReview = round % 2 === 1;
      const checks = {
        commands: ['git diff --quiet 4b825dc642cb6eb9a060e54bf8d69288fbee4904 HEAD -- "*broken"'],
        batch: round % 3 === 0,
      };
      const fixture = await TowerFixture.create(undefined, { review: { requireReview }, checks });
      fixture.repo.write({ 'README.md': "The user's unsaved edit" });
      const world = Object.assign(new World(fixture, dice, requireReview), { tally });
      for (let step = 0; step < STEPS_PER_REPOSITORY; step++) await world.step();
      assert.equal(fixture.repo.read('README.md'), "The user's unsaved edit");
    }
    console.log(`      ${JSON.stringify(tally)}`);
    assert.ok(tally.merged >= STEPS / 150 && tally.refused > 0, 'the run was too shallow to show anything');
  });
});
