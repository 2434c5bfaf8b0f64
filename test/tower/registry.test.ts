import assert from 'node:assert/strict';
import { ERROR_CODES } from '../../src/platform/errors';
import { rolePrompt } from '../../src/tower/crew/briefing';
import { EDITOR, ROLES, TERMINAL, TOWER } from '../../src/tower/model/callers';
import { loadOperation, OPERATION_NAMES } from '../../src/tower/registry';
import { callTool, describeTool, toolsFor } from '../../src/tower/tools';
import { toolsNamedIn } from '../support/contract';
import { ALLOWED, RELEASED_OPERATIONS } from '../support/released-roles';
import { createRepository } from '../support/repository';
import { failsWith, TowerFixture } from '../support/tower';

/** A value that the schema accepts, with only what is required. */
function sample(schema) {
  if (schema.enum) return schema.enum[0];
  if (schema.type === 'array') return [sample(schema.items)];
  if (schema.type !== 'object') return { string: 'M1', integer: 1, boolean: false }[schema.type];
  return Object.fromEntries((schema.required ?? []).map((key) => [key, sample(schema.properties[key])]));
}

const nested = (depth) => Array.from({ length: depth }).reduce((inner) => ({ inner }), {});

const BAD_VALUES = {
  // A parameter of several types, such as a setting's value or the expected tips.
  mixed: [[[]], 'x'.repeat(300_000)],
  string: [true, {}, ['x'], 'x'.repeat(300_000)],
  integer: ['soon', 1.5, -1, 1e30, {}],
  boolean: ['yes', 1, {}],
  array: [true, { a: 1 }, [[]], [null], Array(1001).fill('x'), ['x'.repeat(300_000)]],
};

describe('every operation in the registry', () => {
  let fixture, callers;
  const fingerprint = () => [
    fixture.stateDir.read('state.json'),
    fixture.repo.git('for-each-ref'),
    fixture.repo.git('status', '--porcelain'),
  ];

  before(async () => {
    fixture = await TowerFixture.create();
    const { id, worker } = await fixture.completed({ 'a.txt': 'a' });
    const { worker: reviewer } = await fixture.spawn(id, { role: 'reviewer' });
    await fixture.completed({ 'b.txt': 'b' });
    callers = {
      editor: EDITOR,
      terminal: TERMINAL,
      tower: TOWER,
      planner: { role: 'planner', name: 'planner' },
      worker,
      reviewer,
    };
  });

  for (const name of OPERATION_NAMES) {
    it(`${name} refuses other roles and bad input, and stores nothing`, async () => {
      const { inputSchema } = await describeTool(name);
      const valid = sample(inputSchema);
      const bad = [
        ...[
          'text',
          7,
          [valid],
          { ...valid, nonsense: 1 },
          { ...valid, repoRoot: 7 },
          { ...valid, deep: nested(10_000) },
        ],
        JSON.parse('{"__proto__": {"x": 1}}'),
        ...Object.entries(inputSchema.properties).flatMap(([key, { type }]) =>
          BAD_VALUES[type ?? 'mixed'].map((value) => ({ ...valid, [key]: value })),
        ),
        ...(inputSchema.required ?? [])
          .filter((key) => key !== 'missionId')
          .map((key) => ({ ...valid, [key]: undefined })),
      ];
      const before = fingerprint();
      for (const role of ROLES) {
        if (!(await loadOperation(name)).roles.includes(role)) {
          await failsWith(fixture.call(name, valid, callers[role]), 'not-authorized');
          continue;
        }
        for (const args of bad) {
          await failsWith(
            fixture.call(name, args, callers[role], { patienceMs: 50_000 }),
            'invalid-argument',
          );
        }
        if ((await loadOperation(name)).needsMission && !callers[role].missionId) {
          await failsWith(
            fixture.call(name, { ...valid, missionId: '../M9' }, callers[role]),
            'mission-not-found',
          );
        }
      }
      assert.deepEqual(fingerprint(), before);
    });
  }

  it('keeps a worker and a reviewer to their own mission', async () => {
    const before = fingerprint();
    for (const [role, names] of [
      ['worker', 'mission commit discard complete check'],
      ['reviewer', 'review'],
    ]) {
      for (const name of names.split(' ')) {
        await failsWith(
          fixture.call(
            name,
            { ...sample((await describeTool(name)).inputSchema), missionId: 'M2' },
            callers[role],
          ),
          'not-authorized',
        );
      }
    }
    assert.deepEqual(fingerprint(), before);
  });

  it('leaves the state alone if it says that it does not write', async () => {
    const before = fingerprint();
    for (const name of OPERATION_NAMES) {
      if ((await loadOperation(name)).writes) continue;
      await fixture
        .call(
          name,
          name === 'compare' ? { missionIds: ['M1', 'M2'] } : sample((await describeTool(name)).inputSchema),
        )
        .catch((error) => assert.equal(error.code, 'spawn-unavailable'));
    }
    assert.deepEqual(fingerprint(), before);
  });

  it('answers a valid call by each of its roles with a result or a stable code', async () => {
    for (const name of OPERATION_NAMES) {
      const args = {
        ...sample((await describeTool(name)).inputSchema),
        ...(name === 'wait' ? { timeoutMs: 0 } : {}),
      };
      for (const role of (await loadOperation(name)).roles) {
        const { text, isError } = await callTool(fixture.tower, `tower_${name}`, args, callers[role]);
        const code = /^\[tower:([a-z-]+)\] ./.exec(text)?.[1];
        assert.ok(
          isError
            ? code in ERROR_CODES && code !== 'tool-internal'
            : typeof JSON.parse(text).ok === 'boolean',
          `${name} as ${role}: ${text}`,
        );
      }
    }
  });

  it('is listed for its roles only, briefly, and with every parameter described', async () => {
    const undescribed = (schema) =>
      Object.entries((schema.items ?? schema).properties ?? {}).flatMap(([key, each]) => [
        ...(each.description ? [] : [key]),
        ...undescribed(each),
      ]);
    for (const role of ROLES) {
      assert.deepEqual(
        (await toolsFor(role))
          .map(({ name }) => name.slice('tower_'.length))
          .filter((name) => RELEASED_OPERATIONS.includes(name))
          .sort(),
        ALLOWED[role].split(' ').sort(),
      );
      assert.deepEqual(
        (await toolsFor(role)).flatMap(({ inputSchema }) => undescribed(inputSchema)),
        [],
      );
    }
    assert.ok(JSON.stringify(await toolsFor('tower')).length <= 16_000);
    assert.ok(JSON.stringify(await toolsFor('worker')).length <= 8_000);
  });

  it('names to an agent, in its tools and its prompt, only the tools of its role', async () => {
    for (const role of ['tower', 'planner', 'worker', 'reviewer'] as const) {
      const tools = await toolsFor(role);
      const prompt = role === 'tower' ? '' : await rolePrompt({ repository: fixture.tower.repository }, role);
      const named = toolsNamedIn(JSON.stringify(tools) + prompt).map((name) => `tower_${name}`);
      assert.deepEqual(
        named,
        tools.map(({ name }) => name),
        role,
      );
    }
    assert.match((await describeTool('plan', 'tower')).description, /Next: tower_spawn or tower_run\.$/);
  });

  it('takes other spellings, and names the nearest parameter or operation', async () => {
    for (const args of [
      { mission_id: 'm2' },
      { id: 'M2', include_gate: true },
      { MissionId: 'M2', limit: null, repoRoot: fixture.repo.path },
    ]) {
      assert.equal((await fixture.must('tower_status', args)).missions[0].id, 'M2');
    }
    await failsWith(
      fixture.call('status', { misionId: 'M2' }),
      'invalid-argument',
      /nearest known one is missionId/,
    );
    await failsWith(fixture.call('status', { id: 'M1', missionId: 'M2' }), 'invalid-argument', /twice/);
    await failsWith(fixture.call('marge'), 'invalid-argument', /nearest is merge/);
    await failsWith(fixture.callUntyped('tower_marge', {}, TOWER), 'invalid-argument', /tower_merge/);
    await failsWith(fixture.call('status', { repo_root: createRepository().path }), 'repo-invalid');
  });
});
