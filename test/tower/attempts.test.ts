import assert from 'node:assert/strict';
import { EDITOR, TOWER } from '../../src/tower/model/callers';
import { Folder } from '../support/repository';
import { codesOf, failsWith, TowerFixture } from '../support/tower';
import { withChecks } from './with-checks';

const ids = (missions) => missions.map(({ id }) => id);

/** Starts a planned mission by hand, commits these files and completes it. */
async function finish(fixture: TowerFixture, id: string, files: Record<string, string>) {
  const job = await fixture.spawn(id);
  job.tree.commit(files);
  await fixture.complete(job);
  return job;
}

describe('planning attempts', () => {
  let fixture: TowerFixture;
  const preview = (...missions) => fixture.must('plan', { missions, dryRun: true });
  const draft = { title: 'Sort', scope: ['sort.js'] };

  before(async () => {
    fixture = await TowerFixture.create({ 'sort.js': '' }, { 'spawn.maxTokens': 50_000 });
  });

  it('makes siblings that do not wait for each other, and that their dependant waits for', async () => {
    const { missions, warnings, forecast } = await preview(
      { ...draft, key: 'sort', attempts: 3 },
      { title: 'Use it', scope: ['*.js'], deps: ['sort'] },
    );
    assert.deepEqual(
      missions.map(({ id, siblings, deps, orderDeps }) => [id, siblings, deps, orderDeps]),
      [
        ['M1', ['M2', 'M3'], [], []],
        ['M2', ['M1', 'M3'], [], []],
        ['M3', ['M1', 'M2'], [], []],
        ['M4', undefined, ['M1', 'M2', 'M3'], []],
      ],
    );
    assert.deepEqual(warnings, []);
    assert.match(
      forecast.summary,
      /^3 attempts cost as much as 3 missions\..* no figure .* 150,000 tokens in all\.$/,
    );
  });

  it("gives each attempt its agent, and the mission's model only to the mission's agent", async () => {
    const attempts = [{}, { agent: 'codex' }, { model: 'small' }];
    const { missions } = await preview({ ...draft, agent: 'claude', model: 'large', attempts });
    assert.deepEqual(
      missions.map(({ agent, model }) => [agent, model]),
      [
        ['claude', 'large'],
        ['codex', undefined],
        ['claude', 'small'],
      ],
    );
  });

  it('takes one attempt for an ordinary mission, and the text of a number as YAML gives it', async () => {
    const single = await preview({ ...draft, attempts: 1 });
    assert.deepEqual([single.missions[0].siblings, single.forecast], [undefined, undefined]);
    assert.deepEqual(ids((await preview({ ...draft, attempts: '2' })).missions), ['M1', 'M2']);
  });

  it('refuses a wrong count, a wrong agent, a cycle and a plan that its attempts make too long', async () => {
    for (const attempts of [0, 9, 1.5, 1e9, 'two', [], Array(9).fill({}), true]) {
      await failsWith(preview({ ...draft, attempts }), 'invalid-argument', /attempts: .*from 1 to 8/);
    }
    await failsWith(
      preview({ ...draft, attempts: [{ agent: 'clod' }] }),
      'invalid-argument',
      /attempts.*one of claude/,
    );
    await failsWith(preview({ ...draft, attempts: 2, deps: ['M2'] }), 'invalid-argument', /cycle/);
    await failsWith(
      preview(...Array(63).fill({ ...draft, attempts: 8 })),
      'invalid-argument',
      /limit of 500/,
    );
  });

  it('does not let a planner multiply the cost', async () => {
    const call = fixture.call(
      'plan',
      { missions: [{ ...draft, attempts: 2 }] },
      { role: 'planner', name: 'planner' },
    );
    await failsWith(call, 'not-authorized', /attempts/);
  });
});

describe('two finished attempts', () => {
  let fixture: TowerFixture;
  let loser;

  before(async () => {
    ({ fixture } = await withChecks({ 'spawn.runtime': 'manual' }));
    await fixture.must('plan', {
      missions: [
        { title: 'Sort', scope: ['sort.js', 'bad'], key: 'sort', attempts: 2 },
        { title: 'Use it', scope: ['use.js'], deps: ['sort'] },
      ],
    });
    loser = await finish(fixture, 'M1', { 'sort.js': 'bubble\n', bad: '' });
    fixture.repo.commit({ 'unrelated.txt': 'the base moves on\n' });
    await finish(fixture, 'M2', { 'sort.js': 'quick\nsort\n' });
  });

  it('do not conflict, cannot be made to wait for each other, and leave by no way', async () => {
    const base = fixture.repo.git('rev-parse', 'HEAD');
    assert.deepEqual((await fixture.mission('M2')).conflicts, []);
    await failsWith(
      fixture.call('mission', { missionId: 'M2', deps: ['M1'] }),
      'invalid-argument',
      /another attempt/,
    );
    for (const operation of ['merge', 'land'] as const) {
      const args = operation === 'land' ? {} : { missionId: 'M2' };
      assert.ok(codesOf(await fixture.callUntyped(operation, args, TOWER)).includes('not-chosen'));
    }
    assert.equal(fixture.repo.git('rev-parse', 'HEAD'), base);
  });

  it('are checked by a run, which sends a failing one back and lands neither', async () => {
    const { landed, failed } = await fixture.call('run');
    assert.deepEqual(landed, []);
    assert.deepEqual(failed.map(codesOf), [['checks-failed'], ['not-chosen'], ['deps-unmerged']]);
    assert.equal((await fixture.mission('M1')).status, 'active');
  });

  it('are compared by their figures, and by a diff that leaves out what the base gained between them', async () => {
    const { missions, difference } = await fixture.must('compare', { missionIds: ['m2'] });
    assert.deepEqual(
      missions.map(({ id, changes, gate }) => [id, changes, codesOf(gate).includes('not-chosen')]),
      [
        ['M1', { files: 2, added: 1, removed: 0, uncommitted: 0 }, true],
        ['M2', { files: 1, added: 2, removed: 0, uncommitted: 0 }, true],
      ],
    );
    assert.deepEqual(
      missions.map(({ checks }) => checks?.passed),
      [false, true],
    );
    assert.ok(missions.every(({ workMs }) => workMs >= 0));
    assert.deepEqual(difference.files, ['bad', 'sort.js']);
    assert.match(difference.patch, /-bubble\n\+quick\n\+sort\n/);
    await failsWith(fixture.call('compare', { missionIds: ['M3'] }), 'invalid-argument', /name two missions/);
  });

  it('give way to the chosen one, with their dependant and their finding', async () => {
    loser.tree.write({ 'sort.js': 'not committed\n' });
    const { finding } = await fixture.must('finding', { type: 'bug', title: 'Slow', summary: 'It is slow.' });
    await fixture.must('findings', { id: finding.id, plannedAs: 'M1' });
    const { abandoned, dependants } = await fixture.must('choose', { missionId: 'M2' });
    assert.deepEqual([abandoned, dependants, (await fixture.mission('M3')).deps], [['M1'], ['M3'], ['M2']]);
    assert.deepEqual((await fixture.must('choose', { missionId: 'M2' })).abandoned, []);
    await failsWith(fixture.call('choose', { missionId: 'M1' }), 'invalid-transition', /tower undo M1/);
    await failsWith(fixture.call('choose', { missionId: 'M3' }), 'invalid-transition', /only attempt/);

    assert.deepEqual((await fixture.must('land')).landed, ['M2']);
    assert.equal(fixture.repo.read('sort.js'), 'quick\nsort\n');
    const [followed] = (await fixture.must('findings', { id: finding.id })).findings;
    assert.deepEqual([followed.plannedAs, followed.status], ['M2', 'fixed']);
    await failsWith(
      fixture.call('attempt', { missionId: 'M1' }),
      'invalid-transition',
      /landed already, as M2/,
    );
  });

  it('come back from the archive whole, and do not land on the winner unasked', async () => {
    await fixture.must('teardown');
    const { mission, warnings } = await fixture.must('undo', { missionId: 'M1' });
    assert.match(warnings[0], /undo M2 first/);
    assert.deepEqual([mission.id, mission.siblings, mission.chosen], ['M4', ['M1', 'M2'], false]);
    assert.equal(new Folder(mission.worktree.path).read('sort.js'), 'not committed\n');
    assert.deepEqual((await fixture.mission('M3')).deps, ['M2']);
    assert.ok((await fixture.gates('M4')).includes('other-attempt-landed'));
    assert.deepEqual(ids((await fixture.must('compare', { missionIds: ['M2'] })).missions), ['M2', 'M4']);
    await failsWith(fixture.call('choose', { missionId: 'M4' }), 'invalid-transition', /tower undo M2/);
    assert.deepEqual((await fixture.must('undo', { missionId: 'M2' })).mission.rivals, ['M4']);
    assert.deepEqual((await fixture.must('choose', { missionId: 'M4' })).dependants, ['M3']);
  });
});

describe('trying a mission again', () => {
  it('starts afresh, holds both back, and says what that will cost by what the first one did', async () => {
    const fixture = await TowerFixture.create();
    const first = await fixture.start(['a.txt'], { tasks: ['Write it'], agent: 'claude', model: 'large' });
    first.tree.commit({ 'a.txt': 'a\n' });
    await fixture.must('mission', { taskDone: 1, note: 'A dead end.' }, first.worker);
    await fixture.complete(first);
    await fixture.project.store.update('test', ({ state }) =>
      Object.assign(state.roster[0], {
        runtime: 'acp',
        agent: 'claude',
        model: 'large',
        tokensUsed: 41_234,
        cost: 0.5,
      }),
    );

    const other = await fixture.must('attempt', { missionId: 'M1', agent: 'codex', dryRun: true }, EDITOR);
    assert.deepEqual([other.forecast.tokens, other.forecast.cost], [41_234, undefined]);
    assert.deepEqual(await fixture.gates('M1'), []);

    const { mission, forecast } = await fixture.must('attempt', { missionId: 'M1' });
    assert.match(forecast.summary, /about 41,000 tokens and \$0\.50\./);
    assert.deepEqual((await fixture.must('spending', { forecastFor: ['M1', 'M2'] })).forecast, forecast);
    assert.deepEqual(
      [mission.id, mission.model, mission.tasks, mission.notes, mission.deps],
      ['M2', 'large', [{ text: 'Write it', status: 'open' }], [], []],
    );
    assert.deepEqual(await fixture.gates('M1'), ['not-chosen']);
  });
});

describe('a run with attempts', () => {
  it('blames none for a fault that the base has repaired, and starts none once another has landed', async () => {
    const { fixture } = await withChecks({ 'spawn.runtime': 'manual' });
    fixture.repo.commit({ bad: '' });
    await fixture.plan(['a.txt'], { attempts: 2 });
    const { branch } = await finish(fixture, 'M1', { 'a.txt': 'a\n' });
    fixture.repo.git('rm', 'bad');
    fixture.repo.git('commit', '-m', 'Repair');
    assert.deepEqual(codesOf(await fixture.call('run', { missionIds: ['M1'] })), ['not-chosen']);
    assert.deepEqual(await fixture.gates('M1'), ['not-chosen']);

    fixture.repo.git('merge', branch);
    await fixture.must('land');
    assert.deepEqual(codesOf(await fixture.call('run')), ['other-attempt-landed']);
    assert.equal((await fixture.mission('M2')).status, 'planned');
  });
});
