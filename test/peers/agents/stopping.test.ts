import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { call, drop, fail, hang, say } from '../../../scripts/scripted-model';
import { eventually } from '../../support/scratch';
import { Crew } from './crew';
import { AGENT_NAMES, AGENTS, type AgentName } from './tools';

/** A command that runs for as long as it may. Its connection shows that it lives, whatever namespace it is in. */
async function endlessCommand() {
  let socket: Socket | undefined;
  const server = createServer((connection) => (socket = connection.on('error', () => undefined).resume()));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    line: `node -e "require('net').connect(${server.address()!.port}, '127.0.0.1').resume()"`,
    started: () => eventually('the command to start', () => socket),
    ended: () => eventually('the command to end', () => socket?.closed),
    finish: () => socket!.end(),
  };
}

describe('stopping the four agents', () => {
  let crew: Crew;
  before(async () => (crew = await Crew.start(undefined, {})));
  after(() => crew.stop());

  async function worker(agent: AgentName) {
    const missionId = await crew.fixture.plan([`${crypto.randomUUID()}.txt`], {
      agent,
      context: 'The key is 4711.',
    });
    const name = `worker-${missionId.toLowerCase()}`;
    return {
      missionId,
      name,
      told: `You are ${name},`,
      spawn: () => crew.fixture.must('spawn', { missionId }),
    };
  }
  const loop = (agent: AgentName) =>
    Array(40)
      .fill({ ...AGENTS[agent].shell('echo again'), tokens: 10_000 })
      // Gemini and OpenCode notice the same call made again and again.
      .map((reply, index) => ({ ...reply, ...AGENTS[agent].shell(`echo ${index}`) }));
  const goOn = (name: string, body = '') => crew.fixture.must('send', { to: name, subject: 'Go on', body });
  const lift = (missionId: string) => crew.fixture.must('mission', { missionId, status: 'active' });
  const blockers = async (missionId: string) => (await crew.fixture.mission(missionId)).blockers.join();

  for (const agent of ['claude', 'codex'] as const) {
    it(`${agent}: a try that broke off is marked as dropped, left out of its last words, and counted`, async () => {
      const { missionId, name, told, spawn } = await worker(agent);
      const transcript = () => crew.fixture.tower.transcript(missionId, name);
      const hasArrived = async () => (await transcript()).at(-1)?.text === 'so th';
      const first = () => drop({ text: 'so th', until: eventually('the first try', hasArrived) });
      crew.script(told, first, say('Whole.'));
      await spawn();
      const { lastWords, tokensEstimated = 0, tokensUsed } = await crew.reaches(name, 'idle');
      const [dropped, notice, whole] = (await transcript()).slice(-3);
      assert.deepEqual(
        [dropped.text, dropped.isDropped, whole.text, lastWords],
        ['so th', true, 'Whole.', 'Whole.'],
      );
      assert.match(notice.retry!.reason, /connect/);
      // Claude Code counts the dropped try itself.
      assert.equal(tokensEstimated > 0, agent === 'codex');
      const { tokens } = crew.lastRequestOf(told);
      assert.ok(tokensUsed > tokens && tokensUsed < 2.5 * tokens, `${tokensUsed} for two tries of ${tokens}`);
    });
  }

  for (const agent of AGENT_NAMES) {
    describe(agent, () => {
      let job: Awaited<ReturnType<typeof worker>>;

      it('stops at spawn.maxTokens in the middle of its turn, with a true count or a marked estimate', async () => {
        crew.fixture.configure({ 'spawn.maxTokens': 35_000 });
        job = await worker(agent);
        // The hang gives the stop a place to arrive, since a scripted model is faster than any real one.
        crew.script(job.told, ...loop(agent).slice(0, 5), hang());
        await job.spawn();
        const { tokensUsed, tokensEstimated } = await crew.reaches(job.name, 'interrupted');
        assert.match(await blockers(job.missionId), /spawn\.maxTokens/);
        const served = crew.served(job.told);
        assert.ok(
          tokensUsed >= 35_000 && (tokensEstimated || tokensUsed === served),
          `${tokensUsed} of ${served}`,
        );
        assert.ok(Math.abs(tokensUsed - served) <= 10_000, `${tokensUsed} of ${served}`);
      });

      it('leaves no command running after an interrupt', async () => {
        crew.fixture.configure({});
        const command = await endlessCommand();
        crew.script(job.told, AGENTS[agent].shell(command.line), hang());
        await lift(job.missionId);
        await goOn(job.name, 'The word is walnut.');
        await command.started();
        assert.equal((await crew.fixture.must('interrupt', { to: job.name })).stopped, true);
        await command.ended();
      });

      it('knows its briefing and its mail afterwards, and stops at spawn.maxTurnMs', async () => {
        crew.fixture.configure({ 'spawn.maxTurnMs': 600_000 });
        crew.script('The last word is pecan', say('I remember.'), hang());
        await goOn(job.name, 'The last word is pecan.');
        await eventually('its answer', async () => (await crew.agent(job.name)).lastWords === 'I remember.');
        const { prompt, results, body } = crew.lastRequestOf('The last word is pecan');
        assert.match(JSON.stringify(body), /You are a Tower worker/);
        assert.match(prompt, /The key is 4711.*before you were stopped.*walnut/s);
        assert.ok(results.length > 1, 'its earlier turns are still in the conversation');

        crew.fixture.configure({ 'spawn.maxTurnMs': 300 });
        await goOn(job.name);
        await crew.reaches(job.name, 'interrupted');
        assert.match(await blockers(job.missionId), /spawn\.maxTurnMs/);
        crew.model.reset();
      });
    });
  }

  for (const agent of ['claude', 'opencode'] as const) {
    it(`${agent} stops at spawn.maxCost in the middle of its turn`, async () => {
      crew.fixture.configure({ 'spawn.maxCost': 0.4 });
      const job = await worker(agent);
      crew.script(job.told, ...loop(agent).slice(0, 5), hang());
      await job.spawn();
      const { cost } = await crew.reaches(job.name, 'interrupted');
      assert.match(await blockers(job.missionId), /spawn\.maxCost/);
      assert.ok(cost! >= 0.4 && cost! < 1, `it cost ${cost}`);
    });
  }

  for (const agent of ['claude', 'codex'] as const) {
    it(`${agent} hears of a message in the middle of its turn`, async () => {
      crew.fixture.configure({});
      const job = await worker(agent);
      const hasHeard = () => crew.lastRequestOf(job.told).prompt.includes('You have mail from tower');
      // It goes on with small steps until it has heard.
      const step = () => (hasHeard() ? hang() : AGENTS[agent].shell('sleep 0.1'));
      crew.script(job.told, ...Array(400).fill(step));
      await job.spawn();
      await eventually('its first request', () => crew.lastRequestOf(job.told));
      await goOn(job.name);
      await eventually('the news', hasHeard);
      assert.equal((await crew.fixture.must('interrupt', { to: job.name })).wasRunning, true);
    });
  }

  it("ends Codex's turn with the provider's error", async () => {
    const job = await worker('codex');
    crew.script(job.told, fail('Out of credit'));
    await job.spawn();
    assert.match((await crew.reaches(job.name, 'interrupted')).attention!, /Out of credit/);
  });

  it('counts each dollar once, across a stop and a crash of the host', async () => {
    crew.fixture.configure({});
    const jobs = [await worker('claude'), await worker('opencode')];
    const turnOfEach = (begin: (job: (typeof jobs)[0]) => Promise<unknown>, text: string) =>
      Promise.all(
        jobs.map(async (job) => {
          crew.script(job.told, { text, tokens: 10_000 });
          await begin(job);
          await eventually('its answer', async () => (await crew.agent(job.name)).lastWords === text);
          return (await crew.agent(job.name)).cost!;
        }),
      );
    const ofOneTurn = await turnOfEach((job) => job.spawn(), 'One.');
    await crew.restartHost('SIGTERM');
    await turnOfEach(({ name }) => goOn(name), 'Two.');
    await crew.restartHost('SIGKILL');
    const ofThree = await turnOfEach(({ name }) => goOn(name), 'Three.');
    assert.deepEqual(
      ofThree.map((cost) => cost.toFixed(4)),
      ofOneTurn.map((cost) => (3 * cost).toFixed(4)),
    );
  });

  it('shows, counts and stops the work that Claude does after its turn', async () => {
    crew.fixture.configure({});
    const [first, second] = [await endlessCommand(), await endlessCommand()];
    const inBackground = ({ line }) => call('Bash', { command: line, run_in_background: true });
    const job = await worker('claude');
    const { write } = AGENTS.claude;
    let resume = () => undefined;
    crew.script(
      job.told,
      inBackground(first),
      inBackground(second),
      say('I will wait.'),
      ({ prompt }) => write(join(/^Worktree: (.*)$/m.exec(prompt)![1], 'late.txt'), 'x'),
      { text: 'That is done.', until: new Promise((resolve) => (resume = resolve)) },
    );
    const { worktree } = await job.spawn();
    await Promise.all([first.started(), second.started()]);
    const before = await crew.reaches(job.name, 'idle');

    first.finish();
    await crew.reaches(job.name, 'running');
    await eventually('its edit', () => existsSync(join(worktree.path, 'late.txt')));
    resume();
    const after = await crew.reaches(job.name, 'idle');
    assert.match(await crew.transcript(job.name), /went on by itself.*late\.txt.*That is done/s);
    assert.ok(Math.abs(after.tokensUsed / crew.served(job.told) - 1) < 0.05 && after.cost! > before.cost!);

    await crew.fixture.must('interrupt', { to: job.name });
    await second.ended();
  });
});
