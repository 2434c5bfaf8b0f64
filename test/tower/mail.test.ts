import assert from 'node:assert/strict';
import { FakeClock } from '../support/fake-clock';
import { eventually } from '../support/scratch';
import { failsWith, TowerFixture } from '../support/tower';

const subjects = ({ messages }) => messages.map(({ subject }) => subject);

describe('messages', () => {
  it('reach one or all, and only those returned are marked read', async () => {
    const fixture = await TowerFixture.create();
    const [{ worker: one }, { worker: two }] = [await fixture.start(['a']), await fixture.start(['b'])];
    await fixture.must('send', { to: 'all', subject: 'first', body: '' }, one);
    await fixture.must('send', { to: two.name.toUpperCase(), subject: 'second', body: '' });
    await failsWith(
      fixture.call('send', { to: 'nobody', subject: 'x', body: '' }),
      'invalid-argument',
      /`tower roster`/,
    );
    await failsWith(
      fixture.call('send', { to: two.name, subject: 'x', body: '', interrupt: true }, one),
      'not-authorized',
    );

    assert.deepEqual(
      [subjects(await fixture.must('inbox', {}, one)), subjects(await fixture.must('inbox'))],
      [[], ['first']],
    );
    assert.deepEqual(subjects(await fixture.must('inbox', { limit: 1 }, two)), ['first']);
    assert.deepEqual(subjects(await fixture.must('inbox', {}, two)), ['second']);
    assert.deepEqual(subjects(await fixture.must('inbox', { includeRead: true }, two)), ['first', 'second']);
    assert.deepEqual(JSON.parse(fixture.stateDir.read('state.json')).messages, []);
  });

  it('are limited per sender and minute', async () => {
    const clock = new FakeClock();
    const fixture = await TowerFixture.create(undefined, { 'send.maxPerMinute': 2 }, { clock });
    const { worker } = await fixture.start(['a']);
    const send = (caller?) => fixture.must('send', { to: 'tower', subject: 'x', body: '' }, caller);
    await send(worker);
    await send(worker);
    await clock.advance(59_999);
    await failsWith(send(worker), 'rate-limited', /1 s/);
    await send();
    await clock.advance(1);
    await send(worker);
  });
});

describe('wait', () => {
  it('ends once for each message, even one that came just before', async () => {
    const fixture = await TowerFixture.create();
    await fixture.must('send', { to: 'tower', subject: 'x', body: '' });
    assert.equal((await fixture.must('wait')).event, 'message');
    const again = await fixture.must('wait', { timeoutMs: 20 });
    assert.deepEqual([again.event, again.unread], ['timeout', 1]);
  });

  it('ends when another process changes a watched mission', async () => {
    const clock = new FakeClock();
    const fixture = await TowerFixture.create(undefined, undefined, { clock });
    const [other, watched] = [await fixture.plan(['a']), await fixture.plan(['b'])];
    const elsewhere = await TowerFixture.on(fixture.repo);
    const waiting = fixture.must('wait', { missionIds: [watched] });
    await eventually('the wait to begin', () => clock.hasTimers);
    await elsewhere.abandon(other);
    await elsewhere.abandon(watched);
    assert.deepEqual((await waiting).changed, [{ id: watched, status: 'abandoned' }]);
  });
});

describe('findings', () => {
  it('are recorded, filtered, closed and reopened, and block nothing', async () => {
    const fixture = await TowerFixture.create();
    const { id, worker } = await fixture.completed({ a: 'a' });
    const { worker: reviewer } = await fixture.spawn(id, { role: 'reviewer' });
    const { finding } = await fixture.must(
      'finding',
      { type: 'vuln', title: 'Open door', summary: 'x', severity: 'critical' },
      reviewer,
    );
    await fixture.must('finding', { type: 'idea', title: 'Other', summary: 'x' });
    assert.deepEqual([finding.id, finding.missionId, await fixture.gates(id)], ['F1', id, []]);

    await failsWith(fixture.call('findings', { id: 'F1', status: 'fixed' }, reviewer), 'not-authorized');
    await failsWith(fixture.call('findings', { id: 'F9' }), 'finding-not-found');
    await fixture.must('findings', { id: 'f1', status: 'fixed' }, worker);
    assert.deepEqual(
      (await fixture.must('findings', { status: 'open' }, reviewer)).findings.map((each) => each.id),
      ['F2'],
    );
    assert.equal(
      (await fixture.must('findings', { id: 'F1', status: 'open', note: 'Back' })).finding.status,
      'open',
    );
  });
});
