import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { createRepository, Folder } from '../support/repository';
import { sampleFolder } from '../support/stored-sample';
import { failsWith, TowerFixture } from '../support/tower';

const json = (folder: Folder, file: string) => JSON.parse(folder.read(file));
const write = (fixture: TowerFixture) =>
  fixture.must('finding', { type: 'idea', title: 'A write', summary: 'After opening' });

function open(sample: Folder) {
  const repo = createRepository();
  cpSync(sample.path, join(repo.path, '.git/dsh-tower'), { recursive: true });
  return TowerFixture.on(repo);
}

describe('a state in the format tower-scout/1', () => {
  const sample = sampleFolder('tower-scout-1');

  it('opens whole, and reading changes nothing', async () => {
    const fixture = await open(sample);
    const { total, counts } = await fixture.must('status');
    assert.deepEqual([total, counts.merged, counts.abandoned], [5, 1, 1]);
    const config = await fixture.tower.config();
    assert.deepEqual(
      [config['review.requireReview'], config['spawn.maxLiveWorkers'], config['review.maxRounds']],
      [true, 3, 2],
    );
    assert.equal((await fixture.mission('M1')).report, 'Done.');
    assert.equal((await fixture.tower.transcript('M3', 'worker-m3')).at(-1).text, 'Reading the code.');
    const { items } = await fixture.tower.conversation('M3', 'worker-m3');
    assert.deepEqual(
      items
        .filter(({ kind }) => kind !== 'message')
        .map((item) => (item.kind === 'call' ? item.output : item.text)),
      ['# Mission M3', 'c', 'Reading the code.'],
    );
    await fixture.must('findings');
    for (const file of ['state.json', 'archive/M1.json']) {
      assert.equal(fixture.stateDir.read(file), sample.read(file));
    }
    assert.equal(fixture.stateDir.has('state.json.v1'), false);
  });

  it('is migrated by the first write, which keeps the old file and every record', async () => {
    const fixture = await open(sample);
    await write(fixture);
    const [stored, rewritten] = [json(sample, 'state.json'), json(fixture.stateDir, 'state.json')];
    assert.deepEqual([rewritten.format, rewritten.oldestWriter], ['tower-scout/2', 2]);
    const withBareBlockers = (mission) => ({
      ...mission,
      blockers: mission.blockers.map(({ text }) => text),
    });
    assert.deepEqual(rewritten.missions.map(withBareBlockers), stored.missions);
    for (const key of ['roster', 'reviews', 'messages']) assert.deepEqual(rewritten[key], stored[key]);
    assert.deepEqual(rewritten.findings.slice(0, -1), stored.findings);
    assert.ok((await fixture.must('inbox', { includeRead: true })).messages.some(({ read }) => read));
    assert.equal(fixture.stateDir.read('state.json.v1'), sample.read('state.json'));
  });

  it('keeps the old file of an archived mission that an undo changes', async () => {
    const fixture = await TowerFixture.create();
    await fixture.abandon(await fixture.plan(['src']));
    const { mission, roster, reviews } = json(fixture.stateDir, 'archive/M1.json');
    const old = JSON.stringify({ mission: { ...mission, blockers: ['Which colour?'] }, roster, reviews });
    fixture.stateDir.write({ 'archive/M1.json': old });
    await fixture.must('undo', { missionId: 'M1' });
    assert.equal(fixture.stateDir.read('archive/M1.json.v1'), old);
    const { blockers, undoneBy } = await fixture.mission('M1');
    assert.deepEqual([blockers, undoneBy], [['Which colour?'], 'M2']);
  });
});

describe('a state in the format tower-scout/2', () => {
  const sample = sampleFolder('tower-scout-2');

  it('opens whole, with who set each blocker, and a write keeps every record', async () => {
    const fixture = await open(sample);
    const { blockers, blockersSetBy } = await fixture.mission('M2');
    assert.deepEqual(blockers, ['Conflicts with the billing spec', 'Conflicts with main in a.txt.']);
    assert.deepEqual(blockersSetBy, ['person', 'tower']);
    assert.equal((await fixture.mission('M1')).status, 'merged');

    await write(fixture);
    const [stored, rewritten] = [json(sample, 'state.json'), json(fixture.stateDir, 'state.json')];
    for (const key of ['missions', 'roster', 'reviews', 'messages']) {
      assert.deepEqual(rewritten[key], stored[key]);
    }
  });
});

describe('a state that a newer release wrote', () => {
  /** Adds a field to every object, as any later release may. */
  const withNewFields = (text: string) =>
    JSON.parse(text, (_, value) => (value?.constructor === Object ? { ...value, later: 1 } : value));

  async function newer(oldestWriter: number) {
    const fixture = await TowerFixture.create();
    const { id } = await fixture.completed({ 'a.txt': 'a' }, undefined, { tasks: [] });
    await fixture.review(id);
    await write(fixture);
    const state = {
      ...withNewFields(fixture.stateDir.read('state.json')),
      format: 'tower-scout/7',
      oldestWriter,
    };
    fixture.stateDir.write({ 'state.json': JSON.stringify(state) });
    return { fixture, state, id };
  }

  it('keeps its version and every unknown field through a write, and into the archive', async () => {
    const { fixture, state, id } = await newer(2);
    await fixture.must('mission', { missionId: id, note: 'A note' });
    const expected = structuredClone(state);
    const rewritten = json(fixture.stateDir, 'state.json');
    Object.assign(expected.missions[0], { notes: ['A note'], updatedAt: rewritten.missions[0].updatedAt });
    assert.deepEqual(rewritten, expected);

    await fixture.must('merge', { missionId: id });
    await fixture.must('teardown');
    const { format, mission, roster, reviews } = json(fixture.stateDir, `archive/${id}.json`);
    assert.deepEqual(
      [format, mission.later, mission.spent.later, roster[0].later, reviews[0].later],
      ['tower-scout/7', 1, 1, 1, 1],
    );
  });

  it('publishes none of its unknown fields', async () => {
    const { fixture, id } = await newer(2);
    const results = [
      await fixture.must('status', { missionId: id }),
      await fixture.must('roster'),
      await fixture.must('findings'),
      await fixture.must('findings', { id: 'F1', status: 'triaged' }),
      await fixture.must('inbox', { includeRead: true }),
    ];
    assert.doesNotMatch(JSON.stringify(results), /"later"/);
  });

  it('can be read, but changes neither itself nor git, where it asks for a newer writer', async () => {
    const { fixture, id } = await newer(3);
    const snapshot = () => [fixture.stateDir.read('state.json'), fixture.repo.git('for-each-ref')];
    const before = snapshot();
    assert.equal((await fixture.mission(id)).status, 'completed');
    for (const name of ['merge', 'rebase', 'push'] as const) {
      await failsWith(fixture.call(name, { missionId: id }), 'state-unsupported', /Update this one/);
    }
    await failsWith(fixture.call('mission', { missionId: id, note: 'A note' }), 'state-unsupported');
    assert.deepEqual(snapshot(), before);
  });
});
