import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { hang } from '../../scripts/scripted-model';
import type { ConversationRequest, PermissionRequest } from '../../src/agents/runtime';
import { showPermit } from '../../src/cli/commands/permit';
import { RequestPrompter } from '../../src/cli/serve-requests';
import { Screen } from '../../src/cli/terminal/screen';
import { systemClock } from '../../src/platform/clock';
import { EDITOR, TERMINAL, TOWER } from '../../src/tower/model/callers';
import { inOneLine } from '../../src/tower/queries/requests';
import { entryFor, isAllowed } from '../../src/tower/rules/allowances';
import { tower } from '../support/cli';
import { FakeClock } from '../support/fake-clock';
import { eventually } from '../support/scratch';
import { ScriptedAgent } from '../support/scripted-agent';
import { failsWith, TowerFixture } from '../support/tower';

const command = (value: string) => ({ kind: 'command', value }) as const;
const toRun = (value: string): PermissionRequest => ({ title: value, detail: '', subject: command(value) });

describe('an entry of permissions.allow', () => {
  const [own, other] = ['/work/m1 (a)', '/work/$&m2'];

  it('allows what it was made from, and nothing else', () => {
    const pieces = fc.constantFrom('npm test', ' ', ';', '*', '\n', '/', '0', '{worktree}', '$&', own);
    const value = fc.array(pieces, { maxLength: 4 }).map((parts) => parts.join(''));
    fc.assert(
      fc.property(value, value, (asked, later) => {
        const entry = entryFor(command(asked), own);
        fc.pre(entry !== undefined);
        // As the configuration gives it back.
        const entries = [entry.trim()];
        assert.ok(isAllowed(entries, command(asked), own));
        assert.equal(isAllowed(entries, command(later), own), later === asked);
        assert.equal(isAllowed(entries, command(asked + later), own), later === '');
        assert.ok(!isAllowed(entries, { kind: 'write', value: asked }, own));
      }),
      { seed: 15, numRuns: 500 },
    );
  });

  it("means each mission's own worktree, and no folder that only looks like it", () => {
    const entry = entryFor(command(`cd "${own}/src" && ls ${own}0 /old${own}`), own);
    assert.equal(entry, `command:cd "{worktree}/src" && ls ${own}0 /old${own}`);
    assert.ok(isAllowed([entry], command(`cd "${other}/src" && ls ${own}0 /old${own}`), other));
    assert.ok(!isAllowed([entry], command(`cd "${own}/src" && ls ${own}0 /old${own}`), other));
  });

  it('is shown with nothing hidden', () => {
    assert.equal(
      inOneLine(toRun('ls \x1b]0;; rm -r ~\x07\n\u202eb\r')),
      'ls \\u{1b}]0;; rm -r ~\\u{7} ⏎ \\u{202e}b\\u{d}',
    );
  });
});

describe('a permission request', () => {
  let fixture: TowerFixture, elsewhere: TowerFixture, host;
  const conversations: ConversationRequest[] = [];
  /** Real time, but for the ten minutes, which end when a test says so. */
  const deadlines = new Set<() => void>();
  const clock = {
    now: Date.now,
    after(delayMs: number, action: () => void) {
      if (delayMs !== 10 * 60_000) return systemClock.after(delayMs, action);
      deadlines.add(action);
      return () => void deadlines.delete(action);
    },
  };
  const waiting = async () => (await elsewhere.must('permit')).requests;
  const allowList = async () => (await fixture.tower.config())['permissions.allow'];
  const approve = (request: PermissionRequest, worker = 0, signal = new AbortController().signal) =>
    conversations[worker].approve(request, signal);

  async function ask(request: PermissionRequest, worker = 0, signal?: AbortSignal) {
    const known = (await waiting()).map(({ id }) => id);
    const answer = approve(request, worker, signal);
    const { id } = await eventually('the request', async () =>
      (await waiting()).find((each) => !known.includes(each.id)),
    );
    return { id, answer };
  }

  before(async () => {
    const script = new ScriptedAgent().when('You are', hang(), hang());
    const open = (request: ConversationRequest) => (conversations.push(request), script.open(request));
    fixture = await TowerFixture.create(undefined, { 'sandbox.agents': 'off' }, { clock });
    elsewhere = await TowerFixture.on(fixture.repo);
    host = await fixture.tower.host({
      runtimes: { dsh: { open, dispose: () => script.dispose() } },
      mcpUrl: '',
    });
    for (const scope of ['a', 'b']) await fixture.must('spawn', { id: await fixture.plan([scope]) });
  });
  afterEach(() => fixture.configure({ 'sandbox.agents': 'off' }));
  after(async () => {
    await host.stop();
    await fixture.tower.dispose();
  });

  it('shows in the roster and the status, and takes the first answer only', async () => {
    const { id, answer } = await ask(toRun('npm test'));
    const shown = [{ id, agent: 'worker-m1', summary: 'npm test' }];
    assert.deepEqual((await elsewhere.must('roster')).roster[0].requests, shown);
    assert.deepEqual((await elsewhere.mission('M1')).requests, shown);

    await elsewhere.must('permit', { request: id, answer: 'deny', reason: 'Use yarn.' }, EDITOR);
    await failsWith(elsewhere.call('permit', { request: id, answer: 'always' }), 'invalid-transition');
    assert.deepEqual(await answer, { allowed: false, reason: 'A person denied it: Use yarn.' });
    assert.deepEqual(await allowList(), []);

    const again = await ask(toRun('npm test'));
    await failsWith(elsewhere.call('permit', { request: id, answer: 'once' }), 'invalid-transition');
    await elsewhere.must('permit', { request: again.id, answer: 'once' });
    assert.deepEqual(await again.answer, { allowed: true });
    assert.ok(!fixture.stateDir.read('state.json').includes('npm test'));
  });

  it('is answered from the command line, but not by an agent or from its shell', async () => {
    const { id, answer } = await ask(toRun('echo \x1b[2J\n✓ Allowed'));
    const [{ cwd, env }] = conversations;
    await failsWith(elsewhere.call('permit', { request: id, answer: 'once' }, TOWER), 'not-authorized');
    for (const [folder, options] of [
      [cwd, {}],
      [fixture.repo.path, { env }],
    ] as const) {
      assert.match((await tower(folder, ['permit', id, 'once'], options)).stderr, /not-authorized/);
    }
    const { stdout } = await tower(fixture.repo.path, ['permit']);
    assert.ok(stdout.includes('to run:\n  ┃ echo \\u{1b}[2J\n  ┃ ✓ Allowed\n'), stdout);
    const words = /Deny: `tower (.*)`/.exec(stdout)[1].split(' ');
    assert.match((await tower(fixture.repo.path, words)).stdout, /^✓ Denied for worker-m1/);
    assert.deepEqual(await answer, { allowed: false, reason: 'A person denied it.' });
  });

  it('is allowed always for the workers of every mission, and keeps the other entries', async () => {
    await fixture.tower.mirrorSettings({ common: { 'permissions.allow': ['tool:search'] } });
    const build = (worker: number) => toRun(`make -C ${conversations[worker].cwd}`);
    const asked = [await ask(build(0)), await ask(build(1), 1), await ask(toRun('ls'), 1)];
    await Promise.all(
      [asked[0], asked[2]].map(({ id }) => elsewhere.must('permit', { request: id, answer: 'always' })),
    );
    for (const { answer } of asked) assert.deepEqual(await answer, { allowed: true });
    assert.deepEqual((await allowList()).sort(), ['command:ls', 'command:make -C {worktree}', 'tool:search']);
    assert.deepEqual(await approve(build(1), 1), { allowed: true });

    const intruder = await ask(build(0), 1);
    await elsewhere.must('permit', { request: intruder.id, answer: 'deny' });
    assert.equal((await intruder.answer).allowed, false);
    await fixture.tower.mirrorSettings({ common: {} });
  });

  it("is allowed always without a copy of the team's entries, which the team can then withdraw", async () => {
    const share = (entries: string[]) =>
      fixture.repo.commit({ '.tower/config.json': JSON.stringify({ 'permissions.allow': entries }) });
    fixture.configure({});
    share(['command:theirs']);
    await elsewhere.must('trust', { digest: (await elsewhere.must('trust')).digest });
    const reply = { request: (await ask(toRun('mine'))).id, answer: 'always' } as const;
    const output = new PassThrough();
    showPermit(new Screen(output as never), await elsewhere.must('permit', reply), reply);
    // The entry went to permissions.alsoAllow, so the terminal must not name the team's list.
    assert.match(String(output.read()), /Added to config\.json: "command:mine"/);
    for (const command of ['mine', 'theirs']) {
      assert.deepEqual(await approve(toRun(command)), { allowed: true });
    }
    share([]);
    assert.deepEqual(await allowList(), []);
    assert.deepEqual(await approve(toRun('mine')), { allowed: true });
  });

  it('cannot be allowed always without a subject, nor by a broken configuration', async () => {
    const vague = await ask({ title: 'Do something', detail: '' });
    await failsWith(elsewhere.call('permit', { request: vague.id, answer: 'always' }), 'invalid-argument');
    fixture.configure({ 'permissions.allow': ['command:ls'], 'merge.strategy': 'nonsense' });
    const listed = await ask(toRun('ls'));
    await failsWith(elsewhere.call('permit', { request: listed.id, answer: 'always' }), 'config-invalid');
    for (const { id, answer } of [vague, listed]) {
      await elsewhere.must('permit', { request: id, answer: 'deny' });
      assert.equal((await answer).allowed, false);
    }
    assert.match((await approve(toRun('x'.repeat(10_001)))).reason, /too long/);
  });

  it('is asked in the terminal of tower serve, one at a time', async () => {
    const [input, output, time] = [new PassThrough(), new PassThrough(), new FakeClock()];
    let printed = '';
    output.on('data', (text) => (printed += text));
    const prompter = new RequestPrompter(elsewhere.tower, {
      ...{ input, output, clock: time, caller: TERMINAL, screen: new Screen(output as never) },
      canAsk: () => true,
      onInterrupt: () => assert.fail('Nobody pressed Ctrl-C.'),
    });
    const prints = (text: string) => eventually(`"${text}"`, () => printed.includes(text));
    try {
      const [first, second] = [await ask(toRun('first')), await ask(toRun('second'))];
      await prints(`tower permit ${first.id} always`);
      assert.ok(!printed.includes('second'));
      await time.advance(5000);
      await elsewhere.must('permit', { request: first.id, answer: 'deny' });
      await prints('second');
      // This yes was meant for the first.
      input.write('y\n');
      await prints('does not count');
      await time.advance(5000);
      input.write('n Not now.\n');
      assert.deepEqual(await second.answer, { allowed: false, reason: 'A person denied it: Not now.' });

      const third = await ask(toRun('third'));
      await prints('third');
      await time.advance(5000);
      input.write('yesterday\ny\n');
      assert.deepEqual(await third.answer, { allowed: true });
    } finally {
      prompter.dispose();
    }
  });

  it('ends after ten minutes, when it is withdrawn, with its turn and with its host', async () => {
    const late = await ask(toRun('late'));
    await eventually('the deadline', () => deadlines.size > 0);
    for (const end of deadlines) end();
    assert.deepEqual(await late.answer, { allowed: false, reason: 'Nobody answered within ten minutes.' });

    const withdrawal = new AbortController();
    const withdrawn = await ask(toRun('withdrawn'), 0, withdrawal.signal);
    withdrawal.abort();
    assert.equal((await withdrawn.answer).allowed, false);

    const [interrupted, orphaned] = [await ask(toRun('interrupted')), await ask(toRun('orphaned'), 1)];
    await elsewhere.must('interrupt', { to: 'worker-m1' });
    assert.match((await interrupted.answer).reason, /turn ended/);
    assert.equal((await approve(toRun('after the turn'))).allowed, false);

    // What a killed host leaves behind: a running agent, whose process is gone.
    const state = JSON.parse(fixture.stateDir.read('state.json'));
    await host.stop();
    assert.equal((await orphaned.answer).allowed, false);
    assert.equal(deadlines.size, 0);
    assert.equal(state.roster[1].requests[0].id, orphaned.id);
    state.roster[1].host.pid = 2 ** 30;
    fixture.stateDir.write({ 'state.json': JSON.stringify(state) });
    assert.deepEqual(await waiting(), []);
    await failsWith(elsewhere.call('permit', { request: orphaned.id, answer: 'once' }), 'invalid-transition');
  });
});
