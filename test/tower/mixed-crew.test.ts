import assert from 'node:assert/strict';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { bash, call, say } from '../../scripts/scripted-model';
import { phrase } from '../../src/platform/phrase';
import { configSchema } from '../../src/tower/config/schema';
import { chooseAgent, type CrewRole } from '../../src/tower/crew/choice';
import { Supervisor } from '../../src/tower/crew/supervisor';
import { ROLES, TOWER } from '../../src/tower/model/callers';
import { describeTool, toolsFor } from '../../src/tower/tools';
import { ScriptedAgent } from '../support/scripted-agent';
import { failsWith, TowerFixture } from '../support/tower';

describe('the choice of an agent', () => {
  /** As "runtime agent model". Keys without a dot are those of `spawn`. */
  function choose(settings: object, role: CrewRole, asked = {}, mission = {}) {
    const entries = Object.entries(settings).map(([key, value]) => [
      key.includes('.') ? key : `spawn.${key}`,
      value,
    ]);
    const config = configSchema.parse(Object.fromEntries(entries));
    const { runtime, agent = '-', model = '-' } = chooseAgent(config, role, asked, mission);
    return `${runtime} ${agent} ${model}`;
  }

  it('goes by spawn.runtime where no agent is named', () => {
    assert.equal(choose({ workerModel: 'w' }, 'worker'), 'dsh dsh w');
    assert.equal(choose({ workerModel: 'w' }, 'worker', { runtime: 'acp' }), 'acp - w');
    assert.equal(choose({ workerModel: 'w' }, 'reviewer'), 'dsh dsh -');
    assert.equal(choose({ runtime: 'manual' }, 'worker'), 'manual - -');
    assert.equal(choose({ runtime: 'manual', workerModel: 'w' }, 'planner'), 'dsh dsh w');
    assert.equal(choose({ runtime: 'acp', 'agents.acp.command': 'qwen' }, 'worker'), 'acp qwen -');
    assert.equal(choose({ runtime: 'acp', 'agents.acp.command': 'qwen --acp' }, 'worker'), 'acp - -');
  });

  it('takes the call, then the mission, then the settings', () => {
    const settings = { runtime: 'manual', workerAgent: 'gemini' };
    assert.equal(choose(settings, 'worker', { agent: 'dsh' }, { agent: 'codex' }), 'dsh dsh -');
    assert.equal(choose(settings, 'worker', { agent: 'dsh', runtime: 'acp' }), 'acp dsh -');
    assert.equal(choose(settings, 'worker', { agent: 'custom' }), 'acp - -');
    assert.equal(choose(settings, 'worker', { runtime: 'manual' }, { agent: 'codex' }), 'manual - -');
    assert.equal(choose(settings, 'worker', { runtime: 'dsh' }, { agent: 'codex' }), 'dsh dsh -');
    assert.equal(choose(settings, 'worker', {}, { agent: 'codex' }), 'acp codex -');
    for (const role of ['worker', 'reviewer', 'planner'] as const) {
      assert.equal(choose(settings, role), 'acp gemini -');
    }
    assert.equal(choose(settings, 'reviewer', {}, { agent: 'codex' }), 'acp codex -');
    const reviewed = { ...settings, reviewerAgent: 'claude' };
    assert.equal(choose(reviewed, 'reviewer', {}, { agent: 'codex' }), 'acp claude -');
    assert.equal(choose(reviewed, 'reviewer', {}, { reviewerAgent: 'qwen' }), 'acp qwen -');
    for (const runtime of ['dsh', 'manual']) {
      assert.throws(() => choose({}, 'worker', { runtime, agent: 'codex' }), /codex cannot run on/);
    }
  });

  it('sends a model only to the agent that it was named beside', () => {
    const dsh = { workerModel: 'w', reviewerModel: 'r' };
    assert.equal(choose(dsh, 'worker', {}, { agent: 'codex' }), 'acp codex -');
    assert.equal(choose(dsh, 'reviewer', {}, { agent: 'codex', model: 'm' }), 'acp codex -');
    assert.equal(choose(dsh, 'reviewer', {}, { agent: 'codex', reviewerModel: 'm' }), 'acp codex m');
    assert.equal(choose(dsh, 'worker', { agent: 'dsh' }, { agent: 'codex', model: 'm' }), 'dsh dsh w');
    assert.equal(choose(dsh, 'worker', { agent: 'codex' }, { model: 'm' }), 'acp codex -');
    assert.equal(choose(dsh, 'worker', { agent: 'custom' }), 'acp - -');
    const claude = { ...dsh, workerAgent: 'claude' };
    assert.equal(choose(claude, 'worker', { runtime: 'dsh' }), 'dsh dsh -');
    assert.equal(choose(claude, 'worker', {}, { agent: 'claude' }), 'acp claude w');
    assert.equal(choose(claude, 'worker', { model: 'c' }, { model: 'm' }), 'acp claude c');
    assert.equal(choose(claude, 'reviewer'), 'acp claude r');
    assert.equal(choose(claude, 'planner'), 'acp claude w');
    assert.equal(choose({ ...claude, plannerAgent: 'codex' }, 'planner'), 'acp codex -');
  });
});

describe('a mixed crew', () => {
  const crew = { agent: 'codex', model: 'big', reviewerAgent: 'dsh', reviewerModel: 'small' } as const;
  const crewOf = ({
    agent,
    model,
    reviewerAgent,
    reviewerModel,
  }: Partial<Record<keyof typeof crew, string>>) => ({ agent, model, reviewerAgent, reviewerModel });
  let acp: ScriptedAgent, dsh: ScriptedAgent, fixture: TowerFixture, host;

  beforeEach(async () => {
    [acp, dsh] = [new ScriptedAgent(), new ScriptedAgent()];
    fixture = await TowerFixture.create();
    host = await fixture.tower.host({ runtimes: { acp, dsh }, mcpUrl: '' });
  });
  afterEach(async () => {
    await host.stop();
    await fixture.tower.dispose();
  });

  it('has one agent build and another review, and an undo keeps the choice', async () => {
    fixture.configure({ 'review.requireReview': true, 'spawn.runtime': 'manual', 'sandbox.agents': 'off' });
    acp.when(
      'You are worker-m1',
      bash('echo a > a'),
      call('tower_commit', { message: 'Work' }),
      call('tower_complete', { report: 'Done.' }),
    );
    dsh.when('You are reviewer-m1', call('tower_review', { status: 'clean', merge: 'merge' }));
    await fixture.must('plan', { missions: [{ title: 'Work', scope: ['a'], ...crew }] });
    assert.deepEqual((await fixture.must('run')).landed, ['M1']);
    assert.deepEqual(
      [acp, dsh].map((runtime) => runtime.requestsFor('You are reviewer-m1').length > 0),
      [false, true],
    );
    const { agents } = await fixture.tower.missionDetail('M1');
    assert.deepEqual(
      agents.map(({ runtime, agent, model }) => `${runtime} ${agent} ${model}`),
      ['acp codex big', 'dsh dsh small'],
    );
    assert.deepEqual(crewOf((await fixture.must('undo', { id: 'M1' })).mission), crew);
  });

  it("passes on a start's warnings, and tells Run Plan's caller of each once, at once", async () => {
    const warning = phrase('No sandbox.');
    const { start } = Supervisor.prototype;
    Supervisor.prototype.start = async function (...args) {
      await start.apply(this, args);
      return [warning];
    };
    try {
      assert.deepEqual((await fixture.must('spawn', { id: await fixture.plan(['a']) })).warnings, [
        'No sandbox.',
      ]);
      const missionIds = [await fixture.plan(['b']), await fixture.plan(['c'])];
      const told: string[] = [];
      const onProgress = (text, kind) => told.push(kind?.warning ? `! ${text}` : text);
      const { warnings } = await fixture.tower.run('run', { missionIds }, TOWER, { onProgress });
      assert.deepEqual(warnings, ['No sandbox.']);
      assert.deepEqual(
        told.filter((line) => /^!|starting/.test(line)),
        ['M2: starting a worker', 'M3: starting a worker', '! No sandbox.'],
      );
    } finally {
      Supervisor.prototype.start = start;
    }
  });

  it('lets the tower put a choice right, and never a worker', async () => {
    await fixture.must('plan', { missions: [{ title: 'Work', scope: ['a'], ...crew }] });
    const { name } = await fixture.must('spawn', { id: 'M1', runtime: 'manual' });
    const worker = await fixture.tower.callerNamed(name);
    await failsWith(fixture.call('mission', { reviewerAgent: 'codex' }, worker), 'not-authorized');
    const edit = async (change) => crewOf((await fixture.must('mission', { id: 'M1', ...change })).mission);
    assert.deepEqual(await edit({ agent: 'Codex' }), crew);
    assert.deepEqual(
      await edit({ agent: 'claude', reviewerModel: 'default' }),
      crewOf({ agent: 'claude', reviewerAgent: 'dsh' }),
    );
    assert.deepEqual(
      await edit({ agent: 'default', model: 'm', reviewerAgent: 'default' }),
      crewOf({ model: 'm' }),
    );
  });

  it('lets no planner choose an agent or a model', async () => {
    const draft = { title: 'Work', scope: ['a'] };
    dsh.when(
      'Plan missions',
      call('tower_plan', { missions: [{ ...draft, reviewerModel: 'dear' }] }),
      say('Over.'),
    );
    assert.deepEqual((await fixture.must('propose', { goal: 'Go' })).missions, []);
    assert.match(dsh.requests.at(-1).results[0], /not-authorized.*without reviewerModel/);
    assert.doesNotMatch(JSON.stringify(await describeTool('plan', 'planner')), /reviewerAgent|"model"/);
  });

  it("keeps a planner's plan when it reaches a limit afterwards", async () => {
    fixture.configure({ 'spawn.maxTokens': 100 });
    const plan = call('tower_plan', { missions: [{ title: 'Paid for', scope: ['a'] }] });
    dsh.when('A dear goal', plan, { text: 'That was dear.', tokens: 100 });
    const { missions, warnings } = await fixture.must('propose', { goal: 'A dear goal' });
    assert.equal(missions[0].title, 'Paid for');
    assert.match(warnings!.join(), /spawn\.maxTokens/);
  });

  it('makes the agent of a spawned worker that of its mission', async () => {
    const missionId = await fixture.plan(['c']);
    await fixture.must('spawn', { missionId, agent: 'codex' });
    assert.equal((await fixture.mission(missionId)).agent, 'codex');
  });
});

describe("a tool's schema", () => {
  it('takes tasks by number, for clients that check before they call', async () => {
    const { inputSchema } = await describeTool('mission', 'worker');
    const check = new AjvJsonSchemaValidator().getValidator(inputSchema);
    assert.ok(check({ taskDone: [1, 'Test it'], taskDrop: [2] }).valid);
    assert.ok(!check({ taskDone: [true] }).valid);
  });

  it("has no keyword that one of the vendors' APIs refuses", async () => {
    for (const role of ROLES.filter((each) => each !== 'editor' && each !== 'terminal')) {
      const schemas = JSON.stringify((await toolsFor(role)).map(({ inputSchema }) => inputSchema));
      assert.doesNotMatch(schemas, /"type":\[|"(\$\w+|oneOf|allOf|const|propertyNames|exclusiveMinimum)":/);
    }
  });
});
