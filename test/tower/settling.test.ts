import assert from 'node:assert/strict';
import { TOWER } from '../../src/tower/model/callers';
import { failsWith, TowerFixture } from '../support/tower';

describe('what follows a mission', () => {
  let fixture: TowerFixture;
  beforeEach(async () => {
    fixture = await TowerFixture.create();
  });

  it('a request leaves the inbox once it is settled, and news stays for an agent that has not seen it', async () => {
    const shown = async () => (await fixture.tower.overview()).inbox.map(({ subject }) => subject);
    const { id, tree, worker } = await fixture.start(['a']);
    for (const subject of ['One', 'Two']) {
      await fixture.must('send', { to: 'tower', subject, body: '' }, worker);
    }
    assert.equal((await fixture.must('inbox', { ids: ['n2'] })).unread, 1);

    for (const scope of ['b', 'c']) await fixture.must('mission', { scope: [scope] }, worker);
    await fixture.must('mission', { blocker: 'No key' }, worker);
    assert.deepEqual(await shown(), ['One', 'M1 asks for a wider scope', 'M1 is blocked']);
    await fixture.must('mission', { missionId: id, grantScope: false });
    assert.deepEqual(await shown(), ['One', 'M1 is blocked']);
    await fixture.must('mission', { missionId: id, status: 'active', clearBlockers: true });
    tree.commit({ a: '1' });
    await fixture.complete({ worker });
    assert.deepEqual(await shown(), ['One', 'M1 is completed']);

    await fixture.must('merge', { missionId: id });
    assert.deepEqual(await shown(), ['One']);
    assert.equal((await fixture.must('wait', {}, TOWER)).event, 'message');
    assert.deepEqual(
      (await fixture.must('inbox', {}, TOWER)).messages.map(({ subject, settled }) => [subject, settled]),
      [
        ['One', undefined],
        ['M1 is completed', true],
      ],
    );
  });

  const record = async (caller?) =>
    (await fixture.must('finding', { type: 'bug', title: 'Leak', summary: 'It leaks.' }, caller)).finding.id;
  const statuses = async () => (await fixture.must('findings')).findings.map(({ status }) => status);

  it('a finding is fixed by the merge of the mission planned for it, and opens again with an undo', async () => {
    const { id, tree, worker } = await fixture.start(['a']);
    await fixture.must('findings', { id: await record(), plannedAs: id });
    await fixture.must('findings', { id: await record(), status: 'triaged', note: `Planned as ${id}.` });
    await record(worker);
    await fixture.must('findings', { id: await record(), plannedAs: id });
    await fixture.must('findings', { id: 'F4', status: 'wontfix' });
    tree.commit({ a: '1' });
    await fixture.complete({ worker });
    fixture.repo.git('merge', '--no-ff', '-m', 'By hand', tree.head());
    await fixture.must('merge', { missionId: id });
    assert.deepEqual(await statuses(), ['fixed', 'fixed', 'open', 'wontfix']);
    await failsWith(fixture.call('findings', { id: 'F3', plannedAs: id }), 'invalid-transition');

    await fixture.must('findings', { id: 'F2', status: 'triaged' });
    assert.deepEqual(await statuses(), ['fixed', 'triaged', 'open', 'wontfix']);
    await fixture.must('undo', { missionId: id });
    assert.deepEqual(await statuses(), ['open', 'triaged', 'open', 'wontfix']);
    await fixture.must('complete', { missionId: 'M2', report: 'Again.' });
    await fixture.must('merge', { missionId: 'M2' });
    assert.deepEqual(await statuses(), ['fixed', 'triaged', 'open', 'wontfix']);
  });

  it('a finding opens again when its mission is abandoned, or was only a survey', async () => {
    const [dropped, survey] = [await fixture.plan(['a']), await fixture.start([], { kind: 'survey' })];
    for (const plannedAs of [dropped, survey.id]) {
      await fixture.must('findings', { id: await record(), plannedAs });
    }
    assert.deepEqual(await statuses(), ['triaged', 'triaged']);
    await fixture.abandon(dropped);
    await fixture.complete(survey);
    await fixture.must('merge', { missionId: survey.id });
    // As an earlier release left it, with its mission in the archive by now.
    await fixture.must('findings', { id: await record(), status: 'triaged', note: `Planned as ${dropped}.` });
    assert.deepEqual(await statuses(), ['open', 'open', 'open']);
  });
});
