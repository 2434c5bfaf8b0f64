import assert from 'node:assert/strict';
import { hostLink } from '../../src/bridge/client';
import { seekHosting } from '../../src/bridge/hosting';
import { EDITOR, TERMINAL, TOWER } from '../../src/tower/model/callers';
import { Tower } from '../../src/tower/tower';
import { CliProcess, stopAll, tower } from '../support/cli';
import { failsWith, TowerFixture } from '../support/tower';

const APPROVAL = { missionId: 'M1', status: 'clean', merge: 'merge' } as const;
const QUESTION = /\[y\/N\] /;

describe("a person's verdict at the command line", () => {
  let fixture: TowerFixture, job: Awaited<ReturnType<TowerFixture['completed']>>;
  beforeEach(async () => {
    fixture = await TowerFixture.create(undefined, {
      'merge.requireApproval': true,
      'review.requireReview': true,
    });
    job = await fixture.completed({ 'a.txt': 'plain \x1b]0;hidden()\x07 text\n', 'b.bin': '\0' });
  });
  afterEach(stopAll);

  const atTerminal = (args: string[], input?: string) =>
    new CliProcess(fixture.repo.path, args, { atTerminal: true, input });
  async function answer(run: CliProcess, keys: string) {
    await run.prints(QUESTION);
    run.type(keys);
    await run.ended;
    return run.code;
  }

  it('is no approval from an agent, a pipe, a call or the bridge', async () => {
    const { path } = fixture.repo;
    const terminal = { atTerminal: true, input: 'y\n' };
    const commit = job.tree.head();
    const attempts = {
      'no pipe': tower(path, ['approve', 'M1'], { input: 'y\n' }),
      'foreground of a terminal': tower(path, ['review', 'M1', '--status', 'Clean', '--merge', 'MERGE']),
      'worktree of M1': tower(job.tree.path, ['approve', 'M1', '-C', path], terminal),
      'With --as': tower(path, ['approve', 'M1', '--as', 'tower'], terminal),
      TOWER_MISSION: tower(path, ['approve', 'M1'], { ...terminal, env: { TOWER_MISSION: 'M1' } }),
      'is an approval': tower(path, ['call', 'review', JSON.stringify({ ...APPROVAL, commit })], terminal),
    };
    for (const [why, attempt] of Object.entries(attempts)) {
      const { code, stdout, stderr } = await attempt;
      assert.equal(code, 2, why);
      assert.match(stdout + stderr, new RegExp(`not-authorized[^]*${why}`));
    }

    const claim = { ...TERMINAL, confirmedCommit: commit };
    const host = await Tower.open(path);
    const hosting = seekHosting({ tower: host, runtimes: {}, log: () => undefined });
    try {
      await hosting.elected;
      const forwarded = hostLink(fixture.stateDir.path).call('review', { ...APPROVAL, commit }, claim, {});
      await failsWith(forwarded, 'not-authorized', /is an approval/);
    } finally {
      await host.dispose();
      await hosting.dispose();
    }
    await failsWith(fixture.call('review', APPROVAL, claim), 'not-authorized');
    await failsWith(fixture.call('review', APPROVAL, TOWER), 'not-authorized');
    assert.deepEqual(await fixture.gates('M1'), ['no-review', 'approval-required']);
  });

  it('shows all of the commit, takes no answer that was typed ahead, and approves only that commit', async () => {
    const shown = job.tree.head();
    const early = atTerminal(['approve', 'M1'], 'y\n');
    assert.equal(await answer(early, '\r'), 1);
    assert.match(
      early.stdout,
      new RegExp(`hidden\\(\\)[^]*commit +${shown}[^]*1 binary file[^]*Nothing was approved`),
    );
    assert.equal((await fixture.mission('M1')).approval, undefined);

    const overtaken = atTerminal(['approve', 'M1']);
    await overtaken.prints(QUESTION);
    job.tree.commit({ 'a.txt': 'unread' });
    assert.equal(await answer(overtaken, 'y\r'), 1);
    assert.match(overtaken.stdout, /tip-moved[^]*`tower approve M1`/);
    assert.deepEqual((await fixture.mission('M1')).approval, { commit: shown, isCurrent: false });
    assert.deepEqual(await fixture.gates('M1'), ['tip-moved', 'approval-required']);

    assert.equal(
      await answer(atTerminal(['review', 'M1', '--status', 'clean', '--merge', 'merge']), 'y\r'),
      0,
    );
    assert.deepEqual(await fixture.gates('M1'), []);
  });

  it("asks for changes from a script, which ends an approval, but not from an agent's shell", async () => {
    await fixture.must('review', APPROVAL, EDITOR);
    const objection = { missionId: 'M1', status: 'p2', merge: 'hold' } as const;
    await failsWith(
      fixture.call('review', objection, TERMINAL, { environment: { DSH_SHELL: '1' } }),
      'not-authorized',
    );
    assert.equal((await tower(fixture.repo.path, ['review', 'M1', '--finding', 'Say why'])).code, 0);
    const { status, review, approval } = await fixture.mission('M1');
    assert.deepEqual(
      [status, review?.status, review?.merge, review?.byPerson, approval],
      ['active', 'p2', 'fix-then-merge', true, undefined],
    );
    assert.match((await fixture.must('inbox', {}, job.worker)).messages[0].body, /Say why/);
  });

  it('is named when the mission has outgrown it', async () => {
    const { path } = fixture.repo;
    await fixture.must('review', APPROVAL, EDITOR);
    job.tree.commit({ 'a.txt': 'unread' });
    const gated = await tower(path, ['merge', 'M1']);
    assert.deepEqual([gated.code, gated.stderr], [1, '']);

    fixture.configure({});
    assert.match((await tower(path, ['status'])).stdout, /M1 .*changed since your approval/);
    const scripted = await tower(path, ['land', '--json']);
    assert.deepEqual(scripted.json.landed, ['M1']);
    assert.match(scripted.stderr, /M1 has changed since you approved/);
  });
});
