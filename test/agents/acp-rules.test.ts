import assert from 'node:assert/strict';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Meter } from '../../src/agents/acp/meter';
import { withOwnFiles } from '../../src/agents/acp/own-files';
import { describeRequest, judgePermission } from '../../src/agents/acp/permissions';
import { ACP_PRESETS, applyPreset } from '../../src/agents/acp/presets';
import { ToolCalls } from '../../src/agents/acp/tool-calls';
import { AGENT_IDS } from '../../src/agents/runtime';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';

const presetOf = (id: string) => applyPreset([id]).preset!;
const asked = (call: object) => new ToolCalls(() => undefined).askedAbout({ toolCallId: '1', ...call });

describe("an ACP agent's request for permission", () => {
  const cwd = scratchFolder();
  symlinkSync(scratchFolder(), join(cwd, 'out'), 'junction');
  symlinkSync(join(scratchFolder(), 'missing'), join(cwd, 'broken'), 'junction');
  const tools = { list: [{ name: 'tower_commit' }] };
  const at = (...paths: string[]) => ({ locations: paths.map((path) => ({ path })) });

  for (const [access, call, outside, inside] of [
    ['write', { kind: 'edit', ...at(join(cwd, 'new/file.ts')) }, 'allow', 'allow'],
    ['write', { kind: 'edit' }, 'ask', 'allow'],
    ['write', { kind: 'move', ...at('a', '../b') }, 'ask', 'allow'],
    ['write', { kind: 'edit', ...at('out/a') }, 'ask', 'allow'],
    ['write', { kind: 'edit', ...at('out/../a') }, 'ask', 'allow'],
    ['write', { kind: 'edit', ...at('broken') }, 'ask', 'allow'],
    ['write', { kind: 'delete', ...at('.GIT') }, 'ask', 'allow'],
    ['write', { kind: 'edit', ...at('.claude/settings.json') }, 'ask', 'allow'],
    ['write', { kind: 'edit', ...at('opencode.json') }, 'ask', 'allow'],
    ['write', { kind: 'execute', title: 'tower_commit' }, 'ask', 'allow'],
    ['write', { kind: 'other', name: 'mcp__other__tower_commit' }, 'ask', 'ask'],
    ['write', { kind: 'read', name: 'mcp__other__erase', ...at('a') }, 'ask', 'ask'],
    ['read', { kind: 'other', name: 'mcp__tower__tower_commit' }, 'allow', 'allow'],
    ['read', { title: 'tower_commit (tower MCP Server)' }, 'allow', 'allow'],
    ['read', { kind: 'other', name: 'mcp__tower__tower_merge' }, 'deny', 'deny'],
    ['read', { kind: 'read', ...at('a') }, 'allow', 'allow'],
    ['read', { kind: 'edit', ...at('a') }, 'deny', 'deny'],
    ['read', { kind: 'execute' }, 'deny', 'allow'],
    ['read', { kind: 'switch_mode' }, 'deny', 'deny'],
    ['none', { kind: 'read', ...at('a') }, 'deny', 'deny'],
  ] as const) {
    const what = JSON.stringify(call).replace(cwd, '');
    it(`is "${outside}", and "${inside}" in the sandbox, with ${access} access for ${what}`, async () => {
      const judge = (isConfined: boolean) => judgePermission(asked(call), { access, cwd, tools, isConfined });
      assert.deepEqual([await judge(false), await judge(true)], [outside, inside]);
    });
  }

  it('can be allowed for good only where it names one path, or a command in the worktree', () => {
    const subjectOf = (call: object) => describeRequest(asked(call), cwd).subject;
    assert.deepEqual(subjectOf({ kind: 'edit', ...at('a') }), { kind: 'write', value: join(cwd, 'a') });
    assert.deepEqual(subjectOf({ kind: 'execute', rawInput: { command: 'ls', cwd } }), {
      kind: 'command',
      value: 'ls',
    });
    assert.equal(subjectOf({ kind: 'edit', ...at('a', 'b') }), undefined);
    assert.equal(subjectOf({ kind: 'edit', ...at('out/../a') }), undefined);
    assert.equal(subjectOf({ kind: 'execute', rawInput: { command: 'ls', cwd: '..' } }), undefined);
  });
});

describe("an ACP agent's usage", () => {
  function metered(options = {}) {
    const sum = { tokens: 0, estimated: 0, cost: 0 };
    const meter = new Meter(({ tokens, estimated = 0, cost = 0 }) => {
      Object.assign(sum, {
        tokens: sum.tokens + tokens,
        estimated: sum.estimated + estimated,
        cost: sum.cost + cost,
      });
    }, options);
    const size = (used: number, amount?: number, currency = 'USD') =>
      meter.takeSize({ used, size: 1e6, cost: amount === undefined ? undefined : { amount, currency } });
    return { meter, sum, size };
  }

  it("ends as the agent's own figures, whatever was estimated on the way", () => {
    const turn = fc.record({
      sizes: fc.array(fc.option(fc.nat(1e5))),
      totalTokens: fc.integer({ min: 1, max: 1e6 }),
    });
    const property = fc.property(fc.array(turn), fc.boolean(), (turns, sendsOneSizePerRequest) => {
      const { meter, sum, size } = metered({ sendsOneSizePerRequest });
      for (const { sizes, totalTokens } of turns) {
        meter.takeText('A prompt');
        for (const used of sizes) {
          if (used === null) meter.takeToolResult();
          else size(used);
        }
        meter.endTurn({ usage: { totalTokens } }, true);
      }
      const tokens = turns.reduce((all, { totalTokens }) => all + totalTokens, 0);
      assert.deepEqual(sum, { tokens, estimated: 0, cost: 0 });
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('counts the size of the context once for each request, as an estimate', () => {
    const { meter, sum, size } = metered();
    for (const used of [100, 120, 120]) size(used);
    meter.takeToolResult();
    size(200);
    meter.endTurn({}, true);
    assert.deepEqual(sum, { tokens: 320, estimated: 320, cost: 0 });
  });

  it('is estimated from the text for an agent that reports nothing', () => {
    const { meter, sum } = metered();
    meter.takeText('x'.repeat(400));
    meter.takeToolResult();
    meter.takeText('x'.repeat(400));
    meter.endTurn({}, true);
    assert.deepEqual(sum, { tokens: 300, estimated: 300, cost: 0 });
  });

  it('has an estimate for the request that a cancel cut off', () => {
    const { meter, sum, size } = metered({ sendsOneSizePerRequest: true });
    size(100);
    meter.noteCancel(false);
    meter.endTurn({ usage: { totalTokens: 100 } }, false);
    assert.deepEqual(sum, { tokens: 200, estimated: 100, cost: 0 });
  });

  it('counts a cost once, whether or not a resumed agent remembers it, and only in dollars', () => {
    const costAfter = (...reports: [number, string?][]) => {
      const { sum, size } = metered({ totals: { tokens: 0, cost: 2 } });
      for (const [amount, currency] of reports) size(0, amount, currency);
      return sum.cost;
    };
    assert.deepEqual([costAfter([2], [2.5], [3]), costAfter([0.5], [1]), costAfter([9, 'EUR'])], [1, 1, 0]);
  });
});

describe('the presets', () => {
  it('are those that `agent` may name', () => {
    assert.deepEqual(
      ACP_PRESETS.map(({ id }) => id),
      AGENT_IDS,
    );
  });

  for (const [line, id] of [
    ['/opt/bin/codex-acp', 'codex'],
    ['gemini.cmd --acp -m flash', 'gemini'],
    ['npx -y @agentclientprotocol/claude-agent-acp@latest', 'claude'],
    ['npx opencode-ai@1.19.5 acp', 'opencode'],
    ['node /opt/node_modules/@google/gemini-cli/bundle/gemini.js --acp', 'gemini'],
    ['env KEY=1 op run -- opencode acp', 'opencode'],
    ['docker run -i image gemini --acp', undefined],
    ['other-agent --provider gemini', undefined],
    ['node agent.js --provider gemini', undefined],
  ]) {
    it(`take \`${line}\` for ${id ?? 'none of them'}`, () => {
      const { command, preset } = applyPreset(line!.split(' '));
      assert.deepEqual([command.join(' '), preset?.id], [line, id]);
    });
  }

  it('leave a program without one its own folder and those of the agents that it may wrap', async () => {
    const home = new Folder(scratchFolder('home'));
    home.write({ '.mine/state': '', '.codex/auth.json': '', '.cargo/bin/cargo': '' });
    const writableFor = async (program: string) =>
      (await withOwnFiles({ writable: [], readOnly: [], hidden: [] }, program, {}, home.path)).writable;
    assert.deepEqual(
      await writableFor('mine'),
      ['.mine', '.codex'].map((name) => join(home.path, name)),
    );
    assert.deepEqual(await writableFor('cargo'), [join(home.path, '.codex')]);
  });

  it("keep an agent's settings and scripts read-only, and leave no empty JSON file for it to trip on", async () => {
    const home = new Folder(scratchFolder('home'));
    home.write({ 'elsewhere/status.sh': '' });
    const folder = join(home.path, 'elsewhere');
    const nothing = { writable: [], readOnly: [], hidden: [] };
    const { writable, readOnly } = await withOwnFiles(
      nothing,
      presetOf('claude'),
      { CLAUDE_CONFIG_DIR: folder },
      home.path,
    );
    assert.deepEqual([writable, home.read('elsewhere/settings.json')], [[folder], '{}\n']);
    for (const name of ['settings.json', 'status.sh', 'hooks/']) {
      assert.ok(readOnly.includes(join(folder, name)), name);
    }
    assert.deepEqual(
      readOnly.filter((path) => path.endsWith('.json') && !existsSync(path)),
      [],
    );
  });
});
