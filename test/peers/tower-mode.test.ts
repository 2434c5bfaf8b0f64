import assert from 'node:assert/strict';
import { copyFileSync, readFileSync } from 'node:fs';
import { bash, call, hang, type Reply, say, type Step } from '../../scripts/scripted-model';
import { pluginCopyPath } from '../../src/agents/dsh/plugin-copy';
import { pluginPath, ScriptedDsh } from '../support/dsh';
import { DshWeb } from '../support/dsh-web';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';
import { hostFixture } from '../support/hosted-fixture';

const WRITE_TODOS = call('todo_write', { todos: [{ content: 'Think', status: 'pending' }] });

describe('Tower mode in dsh web', () => {
  let dsh: ScriptedDsh;
  let web: DshWeb;
  let fixture: TowerFixture;
  let hosting: Awaited<ReturnType<typeof hostFixture>>;
  let chat: string;

  const requestsOf = (id: string) => dsh.model.requestsFor(({ conversation }) => conversation === id);
  const script = (...steps: Step[]) => dsh.model.when(({ conversation }) => conversation === chat, ...steps);
  const turn = (...calls: Reply[]) => web.turn(chat, ...calls);

  before(async () => {
    dsh = await ScriptedDsh.start();
    await dsh.connect();
    web = await DshWeb.start(dsh);
  });
  after(async () => {
    await web?.stop();
    await dsh.dispose();
  });
  beforeEach(async () => {
    dsh.model.reset();
    fixture = await TowerFixture.create();
    hosting = await hostFixture(fixture, dsh.runtimes);
    chat = await web.newConversation(fixture.repo.path);
  });
  afterEach(async () => {
    await web.command(chat, '/tower off');
    await hosting.dispose();
    await fixture.tower.dispose();
  });

  it('plans two missions from /tower and a goal, spawns workers, waits and lands both', async () => {
    for (const name of ['cart', 'checkout']) {
      dsh.model.when(
        `: Add the ${name}`,
        bash(`echo ${name} > ${name}.txt`),
        call('tower_commit', { message: name }),
        call('tower_complete', { report: 'Added.' }),
      );
    }
    const missions = ['cart', 'checkout'].map((name) => ({
      title: `Add the ${name}`,
      scope: [`${name}.txt`],
    }));
    const waitThenLand = async () => {
      const { roster } = await fixture.must('roster');
      if (roster.every(({ state }) => state === 'idle')) return call('tower_land');
      script(waitThenLand);
      return call('tower_wait', { timeoutMs: 1000 });
    };
    script(
      call('tower_plan', { missions }),
      call('tower_spawn', { missionId: 'M1' }),
      call('tower_spawn', { missionId: 'M2' }),
      () => (script(waitThenLand), call('tower_wait')),
    );

    assert.equal((await web.command(chat, '/tower Build a shop')).text, 'Tower mode is on.');
    await eventually('both to land', async () => (await fixture.must('status')).counts.merged === 2);
    assert.deepEqual(
      [fixture.repo.read('cart.txt'), fixture.repo.read('checkout.txt')],
      ['cart\n', 'checkout\n'],
    );
    assert.equal(fixture.repo.git('rev-list', '--merges', '--count', 'HEAD'), '2');
    assert.match(requestsOf(chat)[0].prompt, /# Tower mode.*Build a shop/s);
    await web.idle(chat);
  });

  it('refuses a denied tool while it is on, and Tower tools while it is off', async () => {
    await web.command(chat, '/tower on');
    const on = await turn(WRITE_TODOS, call('tower_status'), call('tower_status', { missionId: 'M9' }));
    assert.match(on.results[0], /todo_write is refused in Tower mode\. Use tower_plan/);
    assert.match(on.results[1], /^\{"ok":true/);
    assert.match(on.results[2], /\[tower:mission-not-found\]/);
    assert.deepEqual(
      on.tools.filter((name) => /goal|todo|agent|workflow|ralph|send_message|reload/.test(name)),
      [],
    );

    await web.command(chat, '/tower off');
    const off = await turn(WRITE_TODOS, call('tower_status'));
    assert.match(off.results[0], /Updated todo list/);
    assert.match(off.results[1], /needs Tower mode/);
    assert.deepEqual(
      off.tools.filter((name) => name.startsWith('tower')),
      ['tower_mode', 'tower_control'],
    );
    assert.doesNotMatch(off.prompt, /# Tower mode/);
  });

  it("takes the repository's own list of denied tools, and applies it to subagents", async () => {
    fixture.configure({ 'mode.denyTools': ['ba*'] });
    dsh.model.when(({ conversation }) => conversation !== chat, bash('touch meddling'));
    await web.command(chat, '/tower on');
    await turn(call('subagent', { description: 'Help', prompt: 'Help me', run_in_background: false }));
    const helper = await eventually("the subagent's result", () =>
      dsh.model.requests.find(({ conversation, results }) => conversation !== chat && results.length > 0),
    );
    assert.match(helper.results[0], /bash is refused in Tower mode/);
    assert.equal(fixture.repo.has('meddling'), false);
  });

  it('lets the model switch the mode only while the configuration allows it', async () => {
    const control = (action: string) => call('tower_control', { action, reason: 'Asked to.' });
    const { results } = await turn(
      control('enter'),
      call('tower_status'),
      control('leave'),
      control('exit'),
      call('tower_mode'),
    );
    assert.match(
      results.join('\n'),
      /"mode":"on".*"total":0.*tower:invalid-argument.*"mode":"off".*"mode":"off"/s,
    );

    fixture.configure({ 'mode.allowAgentControl': false });
    const barred = await turn(control('enter'));
    assert.match(barred.results[0], /Only the user switches/);
    assert.ok(!barred.tools.includes('tower_control'));
  });

  it('pauses an active goal, and leaves it paused', async () => {
    script(hang());
    await web.command(chat, '/goal Tidy up');
    await eventually("the goal's turn", () => requestsOf(chat)[0]);
    await web.command(chat, '/tower on');
    await web.command(chat, '/tower off');
    assert.match((await web.command(chat, '/goal')).text, /paused/);
    await web.session('cancel', { sessionId: chat });
  });

  it('gives a second conversation workspace-busy under the lock', async () => {
    fixture.configure({ 'mode.workspaceLock': true });
    const second = await web.newConversation(fixture.repo.path);
    await web.command(chat, '/tower on');
    assert.match(
      (await web.command(second, '/tower on')).text,
      new RegExp(`^\\[tower:workspace-busy\\].*${chat}`),
    );
    await web.command(chat, '/tower off');
    assert.equal((await web.command(second, '/tower on')).kind, 'success');
    await web.command(second, '/tower off');
  });

  it('says what to do without a host or a repository, and finds the next host by itself', async () => {
    const elsewhere = await web.newConversation(scratchFolder());
    assert.match((await web.command(elsewhere, '/tower Go')).text, /^\[tower:repo-invalid\]/);
    await web.command(chat, '/tower on');
    await turn();
    await hosting.dispose();
    assert.match((await turn(call('tower_status'))).results[0], /No Tower host runs.*tower serve/);
    const other = await web.newConversation(fixture.repo.path);
    assert.match((await web.command(other, '/tower Go')).text, /No Tower host runs.*tower serve/);
    assert.deepEqual([requestsOf(elsewhere), requestsOf(other)], [[], []]);

    hosting = await hostFixture(fixture, dsh.runtimes);
    assert.match((await turn(call('tower_status'))).results[0], /^\{"ok":true/);
  });

  it('wakes for a message to the tower, but not after the user has stopped it', async () => {
    const { worker } = await fixture.start(['a.txt']);
    const send = (body: string) => fixture.must('send', { to: 'tower', subject: 'Question', body }, worker);
    script(hang(), say('Here.'));
    await web.command(chat, '/tower on');
    await send('Tabs or spaces?');
    assert.match((await eventually('the wake-up', () => requestsOf(chat)[0])).prompt, /Tabs or spaces\?/);

    await web.session('cancel', { sessionId: chat });
    await send('Hello?');
    // Long enough for the two rounds in which it would have woken.
    await new Promise((resolve) => setTimeout(resolve, 2500));
    assert.equal(requestsOf(chat).length, 1);
    await web.say(chat, 'Carry on');
    assert.match((await eventually('the next wake-up', () => requestsOf(chat)[2])).prompt, /Hello\?/);
  });

  it('keeps the mode through tower_reload, which loads the plugin anew, and through a restart of DSH', async () => {
    fixture.configure({ 'dev.hotReload': true });
    await web.command(chat, '/tower on');
    const edited = readFileSync(pluginPath(), 'utf8').replace('Tower mode is ${action}.', 'Reloaded.');
    new Folder(dsh.home).write({ 'tower-mode/plugin.mjs': edited });
    assert.match((await turn(call('tower_reload'))).results[0], /reloads within/);
    const other = await web.newConversation(fixture.repo.path);
    await eventually(
      'the reload',
      async () => (await web.command(other, '/tower off'))?.text === 'Reloaded.',
    );
    assert.match((await turn(WRITE_TODOS)).results[0], /refused in Tower mode/);

    copyFileSync(pluginPath(), pluginCopyPath(dsh.home));
    await web.stop();
    web = await DshWeb.start(dsh);
    const { results, prompt } = await turn(WRITE_TODOS, call('tower_status'));
    assert.match(results.join('\n'), /refused in Tower mode.*"ok":true/s);
    assert.match(prompt, /# Tower mode/);
  });
});
