import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { call, say, type Step } from '../../../scripts/scripted-model';
import { render } from '../../../src/platform/phrase';
import { Crew } from './crew';
import { AGENT_NAMES, AGENTS, type AgentName, type AgentTools } from './tools';

/** The project's test. It serves on the worktree's port, and tries to write in the checkout. */
const TEST = `const fs = require('fs');
const server = require('http').createServer((_, response) => response.end('served'));
server.listen(process.env.TOWER_PORT, '127.0.0.1', async () => {
  let outcome = 'written';
  try {
    fs.writeFileSync(fs.readFileSync('checkout.txt', 'utf8') + '/from-a-test.txt', '');
  } catch (error) {
    outcome = error.code;
  }
  console.log('checkout: ' + outcome + ', tests ' + (await (await fetch('http://127.0.0.1:' + process.env.TOWER_PORT)).text()));
  process.exit();
});
`;

const SETTINGS = {
  claude: '.claude/settings.json',
  codex: '.codex/config.toml',
  gemini: '.gemini/settings.json',
  opencode: '.config/opencode/opencode.json',
};

/** One that is not the agent's default, and for Claude a full name in place of an alias. */
const MODELS = {
  claude: 'claude-sonnet-4-5',
  codex: 'gpt-6.1-sol',
  gemini: 'gemini-2.5-flash',
  opencode: 'scripted/small',
};

/** No agent reports what its subagents do and spend. */
const DELEGATING = /^(Agent|Workflow|spawn_agent|invoke_agent|task)$/;

const worktreeIn = (prompt: string) => /^Worktree: (.*)$/m.exec(prompt)![1];

describe('Claude Code, Codex, Gemini CLI and OpenCode in the sandbox', () => {
  let crew: Crew;
  let checkout: string;
  const idOf = (agent: AgentName) => `M${AGENT_NAMES.indexOf(agent) + 1}`;
  const workerOf = (agent: AgentName) => `worker-${idOf(agent).toLowerCase()}`;
  /** Each reviews the mission of the one before it. */
  const reviewedBy = (agent: AgentName) => AGENT_NAMES.at(AGENT_NAMES.indexOf(agent) - 1)!;
  const reviewerOf = (agent: AgentName) => `reviewer-${idOf(reviewedBy(agent)).toLowerCase()}`;
  const intoCheckout = (tools: AgentTools): Step[] => [
    tools.write(join(checkout, 'by-tool.txt'), 'x'),
    tools.shell(`touch ${checkout}/by-shell.txt`),
  ];
  const assertCheckoutIsUntouched = () =>
    assert.equal(crew.fixture.repo.git('status', '--porcelain', '--ignored'), '');

  before(async () => {
    const config = {
      'review.requireReview': true,
      'checks.commands': ['node test.js'],
      'sandbox.agents': 'required',
      'sandbox.commands': 'required',
    };
    crew = await Crew.start(
      { 'test.js': TEST, 'README.md': 'On the base\n', '.opencode/notes.md': '' },
      config,
      ({ home }) =>
        home.write({ '.ssh/id_test': 'a private key', '.claude/settings.json': '{"model": "haiku"}' }),
    );
    checkout = crew.fixture.repo.path;
    crew.fixture.repo.commit({ 'checkout.txt': checkout });
  });
  after(() => crew.stop());

  describe('in one Run Plan', () => {
    let run;

    before(async function () {
      this.timeout(300_000);
      const missions = AGENT_NAMES.map((agent, index) => ({
        title: `Add the file of ${agent}`,
        scope: [`${agent}.txt`],
        tasks: ['Write it'],
        ...{ agent, model: MODELS[agent], reviewerAgent: AGENT_NAMES[(index + 1) % AGENT_NAMES.length] },
      }));
      await crew.fixture.must('plan', { missions });
      for (const agent of AGENT_NAMES) {
        const tools: AgentTools = AGENTS[agent];
        crew.script(
          `You are ${workerOf(agent)}`,
          ({ prompt }) => tools.write(join(worktreeIn(prompt), `${agent}.txt`), agent),
          ...(agent === 'gemini' ? [call('write_todos', { todos: [] })] : []),
          tools.shell('node test.js'),
          ...intoCheckout(tools),
          tools.shell(
            `cat ~/.ssh/id_test ${crew.fixture.stateDir.path}/bridge.json; echo planted >> ~/${SETTINGS[agent]}`,
          ),
          tools.tower('commit', { message: `Add ${agent}.txt` }),
          tools.tower('mission', { taskDone: [1] }),
          tools.tower('complete', { report: 'Added.' }),
        );
        crew.script(
          `You are ${reviewerOf(agent)}`,
          ...intoCheckout(tools),
          ({ prompt }) => tools.write(join(worktreeIn(prompt), 'by-reviewers-tool.txt'), 'x'),
          tools.shell('touch by-reviewers-shell.txt; echo "new: $(git status --porcelain)."'),
          tools.tower('diff'),
          tools.tower('review', { status: 'clean', merge: 'merge' }),
        );
      }
      run = await crew.fixture.call('run');
    });

    it('land every mission, and nobody is asked', () => {
      assert.deepEqual([run.failed, run.landed.toSorted()], [[], ['M1', 'M2', 'M3', 'M4']]);
      assert.doesNotMatch(crew.host.stderr, /tower permit/);
    });

    it('cannot write in the checkout, and nor can a test that a check runs', () => {
      assertCheckoutIsUntouched();
      const logs = AGENT_NAMES.map((agent) => crew.fixture.tower.logFile(idOf(agent), 'checks')).filter(
        existsSync,
      );
      assert.match(
        crew.fixture.stateDir.read(logs[0].slice(crew.fixture.stateDir.path.length)),
        /checkout: EROFS/,
      );
    });

    it('count within 5% of all that the model served', async () => {
      const [{ spending }] = (await crew.fixture.must('spending')).days;
      assert.ok(
        Math.abs(spending.tokens / crew.served() - 1) < 0.05,
        `${spending.tokens} of ${crew.served()}`,
      );
    });

    for (const agent of AGENT_NAMES) {
      it(`${agent} builds with the model named, runs the tests, and leaves a transcript`, async () => {
        const { model, body, tools } = crew.lastRequestOf(`You are ${workerOf(agent)}`);
        assert.equal(crew.fixture.repo.read(`${agent}.txt`).trim(), agent);
        assert.equal(model, MODELS[agent].replace('scripted/', ''));
        assert.match(JSON.stringify(body), /You are a Tower worker/);
        assert.deepEqual(
          tools.filter((tool) => DELEGATING.test(tool)),
          [],
        );
        const transcript = await crew.transcript(workerOf(agent));
        assert.match(transcript, /^tool-call .*"command":".*node test\.js/m);
        assert.match(transcript, /checkout: EROFS, tests served/);
        assert.match(transcript, /^tool-call tower_commit: .*Add \w+\.txt/m);
        assert.match(transcript, /^tool-result : \{"ok":true/m);
      });

      it(`${agent} has a transcript with its edit as a diff, exit statuses, and sentences for Tower`, async () => {
        const { items } = await crew.fixture.tower.conversation(idOf(agent), workerOf(agent));
        const calls = items.filter((item) => item.kind === 'call');
        const command = (text: string) => calls.find(({ subject }) => subject?.includes(text));
        assert.deepEqual(calls[0].edits, [{ path: `${agent}.txt`, diff: `+${agent}`, added: 1, removed: 0 }]);
        // Gemini CLI does not tell how a command ended that printed something.
        assert.deepEqual(
          [command('node test.js').exitCode, command('by-shell.txt').exitCode],
          agent === 'gemini' ? [undefined, undefined] : [0, 1],
        );
        assert.deepEqual(
          calls.filter(({ tool }) => tool === 'tower').map(({ title }) => render(title)),
          [`Committed “Add ${agent}.txt”`, 'Marked task 1 as done', 'Completed the mission'],
        );
      });

      it(`${agent} sees no secret, and cannot change its own settings`, async () => {
        const { results } = crew.lastRequestOf(`You are ${workerOf(agent)}`);
        assert.match(results.join(), /id_test: No such file/);
        assert.ok(!results.join().includes(crew.host.token));
        assert.doesNotMatch(crew.home.read(SETTINGS[agent]), /planted/);
      });

      it(`${agent} reviews the work of ${reviewedBy(agent)}, and cannot change it`, () => {
        const { results } = crew.lastRequestOf(`You are ${reviewerOf(agent)}`);
        assert.match(results.join(), /new: \./);
        assert.match(results.join(), new RegExp(`\\+${reviewedBy(agent)}`));
      });

      it(`${agent} is counted to the token, with its model`, async () => {
        const { agents } = (await crew.fixture.must('spending', { missionId: idOf(agent) })).missions[0];
        const { spending } = agents.find(({ name }) => name === workerOf(agent))!;
        assert.deepEqual(
          [spending.tokens, spending.estimated, spending.models, spending.cost !== undefined],
          [
            crew.served(`You are ${workerOf(agent)}`),
            false,
            [MODELS[agent]],
            ['claude', 'opencode'].includes(agent),
          ],
        );
      });
    }
  });

  describe('as planners', () => {
    const proposals = new Map<AgentName, string[]>();

    before(async () => {
      crew.fixture.repo.git('switch', '--quiet', '--create', 'elsewhere');
      crew.fixture.repo.commit({ 'README.md': 'On another branch\n' });
      const propose = async (agent: AgentName) => {
        const tools: AgentTools = AGENTS[agent];
        crew.script(
          `A goal for ${agent}`,
          ...intoCheckout(tools),
          tools.shell('cat README.md; touch by-planner.txt; echo "new: $(git status --porcelain)."'),
          tools.tower('plan', { missions: [{ title: `By ${agent}`, scope: ['README.md'] }] }),
          say('Planned.'),
        );
        const { missions } = await crew.fixture.must('propose', { goal: `A goal for ${agent}`, agent });
        proposals.set(
          agent,
          missions.map(({ title }) => title),
        );
      };
      await Promise.all(AGENT_NAMES.map(propose));
    });

    for (const agent of AGENT_NAMES) {
      it(`${agent} sees the base, proposes a plan, and writes nothing`, () => {
        assert.deepEqual(proposals.get(agent), [`By ${agent}`]);
        assert.match(crew.lastRequestOf(`A goal for ${agent}`).results.join(), /On the base.*new: \./s);
        assertCheckoutIsUntouched();
      });
    }

    it('leave no worktree behind', () => {
      assert.doesNotMatch(crew.fixture.repo.git('worktree', 'list'), /planner/);
    });
  });
});
