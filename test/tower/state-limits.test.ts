import assert from 'node:assert/strict';
import { systemClock } from '../../src/platform/clock';
import type { CodedError } from '../../src/platform/errors';
import { LIMITS } from '../../src/platform/limits';
import type { Ledger } from '../../src/tower/store/ledger';
import { post } from '../../src/tower/store/mail';
import { Store } from '../../src/tower/store/store';
import { failsWith, TowerFixture } from '../support/tower';

const hello = { subject: 'Hello', body: 'There' };
const idea = { type: 'bug', title: 'Idea', summary: 'Some words.' } as const;

const edit = ({ stateDir }: TowerFixture, change: (ledger: Ledger) => void) =>
  new Store(stateDir.path, systemClock).update('test', change);

function fillInbox(fixture: TowerFixture, to: string, count: number, body = '') {
  return edit(fixture, (ledger) => {
    for (let sent = 0; sent < count; sent++) post(ledger, { from: 'tower', to, subject: 'Old', body });
  });
}

async function followRemedy(fixture: TowerFixture, refused: Promise<unknown>) {
  const { actions } = await refused.then(
    () => assert.fail('It was not refused.'),
    (error: CodedError) => error,
  );
  const [{ operation, arguments: args, as }] = actions;
  await fixture.callUntyped(operation, args, as && (await fixture.tower.callerNamed(as)));
}

describe('unread messages', () => {
  it('are limited in number for each recipient, until they are read', async () => {
    const fixture = await TowerFixture.create();
    const { worker } = await fixture.start(['src']);
    await fillInbox(fixture, worker.name, LIMITS.unreadMessages - 1);
    await fixture.must('send', { to: worker.name, ...hello });
    await failsWith(
      fixture.call('send', { to: 'all', ...hello }),
      'invalid-argument',
      /limit of 1000 unread/,
    );
    await fixture.must('send', { to: 'tower', ...hello }, worker);
    await followRemedy(fixture, fixture.call('send', { to: worker.name, ...hello }));
    await fixture.must('send', { to: worker.name, ...hello });
  });

  it("are limited in size, but Tower's own notices still arrive", async () => {
    const fixture = await TowerFixture.create();
    const job = await fixture.start(['src']);
    await fillInbox(fixture, 'tower', 1, 'x'.repeat(LIMITS.unreadBytes));
    await failsWith(fixture.call('send', { to: 'tower', ...hello }, job.worker), 'invalid-argument', /8 MiB/);
    await fixture.must('mission', { blocker: 'Stuck' }, job.worker);
    assert.equal((await fixture.must('inbox')).messages.at(-1).body, 'Stuck');
  });
});

describe('a state past its limit', () => {
  // A smaller limit keeps these tests quick.
  const { stateBytes } = LIMITS;
  before(() => Object.assign(LIMITS, { stateBytes: 2 ** 16 }));
  after(() => Object.assign(LIMITS, { stateBytes }));

  it('takes no more text, still lands and tears down, and shrinks as it advises', async () => {
    const fixture = await TowerFixture.create(undefined, { 'review.requireReview': true });
    const [job, idle] = [await fixture.start(['src'], { tasks: ['Do it'] }), await fixture.plan(['docs'])];
    await fixture.must('finding', idea);
    await edit(fixture, ({ state }) => void (state.findings[0].details = 'x'.repeat(LIMITS.stateBytes)));

    for (const [name, args, caller] of [
      ['plan', { missions: [{ title: 'More', scope: ['lib'] }] }],
      ['send', { to: 'all', ...hello }],
      ['finding', idea],
      ['findings', { id: 'F1', note: 'More' }],
      ['mission', { note: 'More' }, job.worker],
      ['mission', { scopeAdd: 'lib' }, job.worker],
      ['mission', { missionId: idle, context: 'More' }],
    ] as const) {
      await failsWith(
        fixture.callUntyped(name, args, caller),
        'invalid-argument',
        /over the limit.*Findings/s,
      );
    }

    job.tree.commit({ 'src/new': 'new' });
    await fixture.must('mission', { taskDone: 1 }, job.worker);
    await fixture.complete(job);
    const { worker: reviewer } = await fixture.spawn(job.id, { role: 'reviewer' });
    const verdict = { status: 'clean', merge: 'merge' } as const;
    await failsWith(fixture.call('review', { ...verdict, findings: 'More' }, reviewer), 'invalid-argument');
    await fixture.must('review', verdict, reviewer);
    await fixture.must('land');
    await fixture.abandon(idle);
    await fixture.must('teardown');

    await followRemedy(fixture, fixture.call('finding', idea));
    assert.equal((await fixture.must('finding', idea)).finding.id, 'F2');
  });

  it('lets only the tower remove a finding', async () => {
    const fixture = await TowerFixture.create();
    const { worker } = await fixture.start(['src']);
    await fixture.must('finding', idea);
    await failsWith(fixture.call('findings', { id: 'F1', remove: true }, worker), 'not-authorized');
    await failsWith(fixture.call('findings', { remove: true }), 'invalid-argument', /needs the id/);
  });
});
