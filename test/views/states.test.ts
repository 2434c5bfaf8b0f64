import '../pages/support/stand-in-vscode';
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { History } from '../../src/tower/git/history';
import { hang } from '../../scripts/scripted-model';
import { EDITOR, TOWER } from '../../src/tower/model/callers';
import { buttonsFor } from '../../src/views/missions/actions';
import { groupOf, stoppedWithHost } from '../../src/views/missions/groups';
import { headline } from '../../src/views/missions/wording';
import { requestsOf } from '../../src/views/pages/checklist';
import { missionCard } from '../../src/views/pages/mission-card';
import { missionRows } from '../../src/views/tree/mission-rows';
import { agentRows, findingRows } from '../../src/views/tree/record-rows';
import { eventually, scratchFolder } from '../support/scratch';
import { Folder } from '../support/repository';
import { ScriptedAgent } from '../support/scripted-agent';
import { codesOf, TowerFixture } from '../support/tower';

describe('the state that a mission shows', () => {
  let fixture: TowerFixture;
  beforeEach(async () => {
    fixture = await TowerFixture.create();
  });

  const summaryOf = async (id: string) =>
    (await fixture.tower.overview()).missions.find(({ mission }) => mission.id === id);
  /** As the tree, the board and the page have it, which must agree. */
  const standing = async (id: string) => {
    const [summary, detail] = await Promise.all([summaryOf(id), fixture.tower.missionDetail(id)]);
    assert.deepEqual(
      [missionCard(detail).needsYou, headline(detail)],
      [groupOf(summary) === 'needs-you', headline(summary)],
    );
    return `${groupOf(summary)}: ${headline(summary)}`;
  };
  const markComplete = async (missionId: string) =>
    codesOf(await fixture.call('complete', { missionId, report: 'Done.' }, EDITOR));

  it('by hand, is a failed check until a commit answers it, and the notice of it holds nothing up', async () => {
    fixture.configure({ 'checks.commands': ['! grep -qs bad a'] });
    const { id, tree } = await fixture.completed({ a: 'bad' });
    await fixture.call('land', { missionIds: [id] });
    assert.equal(await standing(id), 'needs-you: Checks failed');
    tree.commit({ a: 'good' });
    assert.equal(await standing(id), 'working: by hand');
    assert.deepEqual(await markComplete(id), []);
  });

  it('by hand, is why it came back, where no gate says so', async () => {
    fixture.repo.commit({ Notes: '' });
    const { id, tree, worker } = await fixture.completed({ notes: '' }, ['notes', 'a']);
    await fixture.call('land', { missionIds: [id] });
    assert.equal(await standing(id), 'needs-you: Sent back');
    assert.match(requestsOf(await summaryOf(id))[0].details[0], /case-collision/);
    await fixture.must('complete', { report: 'As it was.' }, worker);
    assert.equal((await fixture.must('inbox', {}, worker)).messages[0].subject, `${id} did not land`);

    tree.commit({ a: '1' });
    await fixture.must('review', { missionId: id, status: 'p2', merge: 'hold', findings: 'Why?' }, EDITOR);
    assert.equal(await standing(id), 'needs-you: Changes were requested');
    assert.deepEqual(await markComplete(id), []);
  });

  it('by hand, is a conflict until its resolution is committed', async () => {
    const { id, tree, worker } = await fixture.completed({ a: '1' });
    fixture.repo.commit({ a: '2' });
    await fixture.call('rebase', { missionId: id });
    assert.equal(await standing(id), 'needs-you: Conflicts with main');
    await fixture.must('rebase', { missionId: id, resolve: true });
    assert.equal(await standing(id), 'needs-you: Has conflicts to resolve');
    tree.write({ a: '3' });
    await fixture.must('commit', { message: 'Both' }, worker);
    assert.deepEqual([await standing(id), await markComplete(id)], ['working: by hand', []]);
  });

  it('by hand, is not completed before what someone else wrote has been read', async () => {
    const { id, worker } = await fixture.completed({ a: '1' });
    await fixture.review(id, { status: 'p1', merge: 'hold', findings: 'It leaks.' });
    assert.deepEqual(await markComplete(id), ['unread-messages']);
    await fixture.must('inbox', {}, worker);
    // To an outside agent, the person is someone else.
    await fixture.must('review', { missionId: id, status: 'p2', merge: 'hold' }, EDITOR);
    assert.deepEqual(codesOf(await fixture.call('complete', { report: 'Done.' }, worker)), [
      'unread-messages',
    ]);
    await fixture.must('send', { to: worker.name, subject: 'Wait', body: '' });
    assert.deepEqual(await markComplete(id), ['unread-messages']);
  });

  it('is "merging" while a hook holds the merge, and needs a person only if that process is gone', async () => {
    const { id } = await fixture.completed({ a: '1' });
    const signs = new Folder(scratchFolder());
    fixture.hook('post-merge', `cd "${signs.path}"; touch held; until [ -e free ]; do sleep 0.02; done`);
    const merging = fixture.must('merge', { missionId: id });
    let halfWay: string;
    try {
      await eventually('the hook', () => signs.has('held'));
      assert.equal(await standing(id), 'working: merging');
      halfWay = fixture.stateDir.read('state.json');
    } finally {
      signs.write({ free: '' });
      await merging;
    }
    assert.equal(await standing(id), 'closed: merged');

    fixture.stateDir.write({ 'state.json': halfWay });
    assert.equal(await standing(id), 'needs-you: Something went wrong');
    assert.deepEqual((await summaryOf(id)).blockers[0].actions[0].arguments, { fix: true });
  });

  it('is "landing" while a check that has failed before runs again', async () => {
    const signs = new Folder(scratchFolder());
    const check = `test ! -e a || { cd "${signs.path}" && rm again && until [ -e free ]; do sleep 0.02; done; }`;
    fixture.configure({ 'checks.commands': [check] });
    const { id } = await fixture.completed({ a: '1' });
    await fixture.call('check', { missionId: id });
    assert.equal(await standing(id), 'needs-you: Checks failed');
    signs.write({ again: '' });
    const landing = fixture.must('land', { missionIds: [id] });
    try {
      await eventually('the check', () => !signs.has('again'));
      assert.equal(await standing(id), 'working: landing');
    } finally {
      signs.write({ free: '' });
      await landing;
    }
  });

  it('is "merged" where the merge falls between the reading of the state and that of git', async () => {
    const { id } = await fixture.completed({ a: '1' });
    const other = await TowerFixture.on(fixture.repo);
    const { store } = fixture.project;
    const stale = await store.read();
    await other.must('merge', { missionId: id });
    // Until git is asked for the commits' changes, the state is as it was before the merge.
    const read = store.read.bind(store);
    store.read = async () => stale;
    const asking = mock.method(History.prototype, 'changes', function (this: History, from, to) {
      store.read = read;
      asking.mock.restore();
      return this.changes(from, to);
    });
    const { missions, counts } = await fixture.tower.overview();
    assert.deepEqual([groupOf(missions[0]), counts.merged], ['closed', 1]);
  });

  it('comes first in a row, and names only the missions that are still awaited', async () => {
    const first = await fixture.completed({ a: '1' });
    const second = await fixture.start(['b']);
    await fixture.plan(['c'], { title: 'Last', deps: [first.id, second.id] });
    await fixture.must('merge', { missionId: first.id });
    await fixture.must('finding', { type: 'bug', title: 'It leaks', summary: 'A lot.' });
    const overview = await fixture.tower.overview();
    const rows = [
      ...missionRows(overview, '').flatMap(({ children }) => children),
      ...agentRows(overview, ''),
      ...findingRows(overview, ''),
    ];
    assert.deepEqual(
      rows.map(({ label }) => label),
      [
        'M2 by hand · Work',
        'M3 after M2 · Last',
        'M1 merged · Work',
        'by hand · worker-m2',
        'F1 open · It leaks',
      ],
    );
  });

  it("says why an agent stopped, and the Inbox's request goes when it is resumed", async () => {
    fixture.configure({ 'spawn.maxWakes': 1 });
    const host = await fixture.tower.host({ runtimes: { dsh: new ScriptedAgent() }, mcpUrl: '' });
    const inboxHas = (...subjects: string[]) =>
      eventually(`the Inbox to hold ${subjects}`, async () => {
        const { messages } = (await fixture.project.store.read()).state;
        return (
          messages.flatMap(({ to, subject }) => (to === 'tower' ? subject : [])).join() === subjects.join()
        );
      });
    try {
      await fixture.must('spawn', { missionId: await fixture.plan(['a']) });
      for (let turn = 0; turn < 2; turn++) {
        await eventually('the turn to end', async () => {
          const { roster, messages } = (await fixture.project.store.read()).state;
          return roster[0].attention && messages.every(({ to }) => to === 'tower');
        });
        await inboxHas('worker-m1 needs attention');
        await fixture.must('send', { to: 'worker-m1', subject: 'Go on', body: '' }, TOWER);
      }
      await inboxHas('M1 reached a limit');
      assert.equal(await standing('M1'), 'needs-you: Reached a limit');
      await fixture.must('mission', { missionId: 'M1', status: 'active' });
      await inboxHas('worker-m1 needs attention');
    } finally {
      await host.stop();
    }
  });

  it('tells a stop with the host from a stop by a person, and resumes neither by itself', async () => {
    const script = new ScriptedAgent().when('You are worker', hang(), hang());
    const startHost = () => fixture.tower.host({ runtimes: { dsh: script }, mcpUrl: '' });
    let host = await startHost();
    try {
      for (const scope of ['a', 'b']) await fixture.must('spawn', { missionId: await fixture.plan([scope]) });
      await eventually('both turns', () => script.requests.length === 2);
      await fixture.must('interrupt', { to: 'worker-m2' });
      const whileRunning = JSON.parse(fixture.stateDir.read('state.json'));
      await host.stop();
      const expected = ['needs-you: Stopped by a reload or exit', 'needs-you: Stopped by you'];
      assert.deepEqual([await standing('M1'), await standing('M2')], expected);

      // A host that is killed records nothing.
      delete whileRunning.roster[0].host;
      fixture.stateDir.write({ 'state.json': JSON.stringify(whileRunning) });
      assert.equal(await standing('M1'), expected[0]);
      host = await startHost();
      const summary = await summaryOf('M1');
      assert.deepEqual(
        [headline(summary), buttonsFor(summary)[0]],
        ['Stopped by a reload or exit', 'resume'],
      );
      assert.match(requestsOf(summary)[0].details[0], /reloaded, closed or crashed/);
      assert.equal(script.requests.length, 2);

      await fixture.must('adopt', { resume: true, missionId: 'M1' });
      await eventually('the next turn', () => script.requests.length === 3);
      await fixture.must('interrupt', { to: 'worker-m1' }, TOWER);
      assert.deepEqual(stoppedWithHost(await summaryOf('M1')), []);
    } finally {
      await host.stop();
    }
  });
});
