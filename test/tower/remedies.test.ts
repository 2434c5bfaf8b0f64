import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EDITOR, ROLES, TOWER } from '../../src/tower/model/callers';
import { operationsFor } from '../../src/tower/registry';
import { toolsFor } from '../../src/tower/tools';
import { toolsNamedIn } from '../support/contract';
import { TowerFixture } from '../support/tower';

describe('a remedy', () => {
  const blockerFor = async (fixture: TowerFixture, caller, code: string) =>
    (await fixture.call('preflight', { missionId: 'M1' }, caller)).blockers.find(
      (each) => each.code === code,
    );

  it('gives each reader the calls that its role may make, and says who makes the others', async () => {
    const fixture = await TowerFixture.create();
    const { tree, worker } = await fixture.start(['a.txt']);
    tree.write({ 'a.txt': 'a' });
    fixture.repo.commit({ 'b.txt': 'b' });
    const commit = { operation: 'commit', arguments: { missionId: 'M1', message: 'Work' } };

    const forWorker = await blockerFor(fixture, worker, 'worktree-dirty');
    assert.deepEqual(forWorker.actions[0], commit);
    assert.match(forWorker.remedy, /^Commit the work \(tower_commit with message\)\./);
    assert.deepEqual((await blockerFor(fixture, EDITOR, 'worktree-dirty')).actions[0], {
      ...commit,
      as: worker.name,
    });
    const forTower = await blockerFor(fixture, TOWER, 'worktree-dirty');
    assert.match(forTower.remedy, /^Commit the work\. Its worker has to do that\./);
    assert.ok(forTower.actions.every(({ operation }) => operation !== 'commit'));

    assert.deepEqual((await blockerFor(fixture, TOWER, 'stale-base')).actions, [
      { operation: 'rebase', arguments: { missionId: 'M1' } },
    ]);
  });

  it('brings back an abandoned mission, but never advises undoing a merge', async () => {
    const fixture = await TowerFixture.create();
    await fixture.completed({ 'a.txt': 'a' });
    await fixture.must('merge', { missionId: 'M1' });
    await fixture.abandon(await fixture.plan(['b.txt']));
    const advised = async (missionId: string) => {
      const { actions } = await fixture
        .call('spawn', { missionId, runtime: 'manual' })
        .catch((error) => error);
      const { blockers } = await fixture.call('preflight', { missionId });
      const all = [...actions, ...blockers.flatMap((blocker) => blocker.actions)];
      return [...new Set(all.map(({ operation }) => operation))];
    };
    assert.deepEqual([await advised('M1'), await advised('M2')], [[], ['undo']]);
  });

  it('reaches the worker of a mission that did not land, which nobody is then told to send back', async () => {
    const fixture = await TowerFixture.create(undefined, { 'checks.commands': ['test ! -e a.txt'] });
    const { id, worker } = await fixture.completed({ 'a.txt': 'a' });
    const said: string[] = [];
    const onProgress = (text: string) => said.push(text);
    const [{ blockers }] = (await fixture.call('land', {}, undefined, { onProgress })).failed;
    assert.ok(said.includes('M1: test ! -e a.txt (on the base alone)'), said.join('\n'));
    assert.deepEqual(blockers[0].actions, [{ operation: 'check', arguments: { missionId: id } }]);
    assert.match(blockers[0].remedy, /M1 is active again/);
    const [{ body }] = (await fixture.must('inbox', {}, worker)).messages;
    assert.match(body, /^checks-failed: [^]*Fix the cause, commit, and run the checks again/);
  });

  it('leaves an approval to a person', async () => {
    const fixture = await TowerFixture.create(undefined, { 'merge.requireApproval': true });
    await fixture.completed({ 'a.txt': 'a' });
    const { remedy, actions } = await blockerFor(fixture, TOWER, 'approval-required');
    assert.deepEqual([remedy.endsWith('A person has to do that.'), actions], [true, []]);
    const [approval] = (await blockerFor(fixture, EDITOR, 'approval-required')).actions;
    await fixture.callUntyped(approval.operation, approval.arguments, EDITOR);
    assert.deepEqual(await fixture.gates('M1'), []);
  });
});

describe('an agent', () => {
  const PROMPTS = {
    worker: 'tower/crew/prompts/worker.md',
    reviewer: 'tower/crew/prompts/reviewer.md',
    planner: 'tower/crew/prompts/planner.md',
    tower: 'dsh-plugin/mode/prompt.md',
  };

  for (const role of ROLES.filter((each) => each in PROMPTS)) {
    it(`reads of no tool that it lacks, in the prompt or the tools of a ${role}`, async () => {
      const prompt = readFileSync(join(__dirname, '../../src', PROMPTS[role]), 'utf8');
      const own = await operationsFor(role);
      const named = toolsNamedIn(prompt + JSON.stringify(await toolsFor(role)));
      assert.deepEqual(named, own);
    });
  }
});
