import assert from 'node:assert/strict';
import fc from 'fast-check';
import { combine } from '../../src/tower/config/layers';
import { CONFIG_KEYS, configSchema, type Values } from '../../src/tower/config/schema';
import { describeSettings } from '../../src/tower/config/trust';
import { needsTrust } from '../../src/tower/config/trust-table';
import { scratchFolder } from '../support/scratch';

function combined(values: Partial<Values>, editor: Partial<Values> = {}, repository: Partial<Values> = {}) {
  return combine(scratchFolder(), { editor, workspace: {}, committed: { values, unknown: [] }, repository });
}

describe('which committed values need trust', () => {
  const strict: Partial<Values> = {
    'review.requireReview': true,
    'merge.requireApproval': true,
    'merge.via': 'pull-request',
    'spawn.maxCost': 2,
    'spawn.maxTokens': 100,
    'sandbox.commands': 'required',
    'mode.allowAgentControl': false,
  };

  it('a stricter gate binds at once', async () => {
    assert.deepEqual(await combined(strict), configSchema.parse(strict));
  });

  it("a looser one leaves the person's own in force", async () => {
    const lax: Partial<Values> = {
      ...configSchema.parse({}),
      'spawn.maxCost': 3,
      'sandbox.commands': 'auto',
    };
    const { untrusted, ...values } = await combined(lax, strict);
    assert.deepEqual(values, configSchema.parse(strict));
    assert.deepEqual(untrusted?.settings.map(({ key }) => key).sort(), Object.keys(strict).sort());
  });

  it('nothing that runs, opens or sends is in force before it is trusted', async () => {
    const risky: Partial<Values> = {
      'checks.commands': ['a'],
      'worktrees.setup': ['a'],
      'worktrees.run': 'a',
      'worktrees.teardown': ['a'],
      'worktrees.root': 'a',
      'worktrees.copy': ['.env'],
      'merge.regenerate': { a: 'a' },
      'agents.acp.command': 'a',
      'agents.dsh.command': ['a'],
      'permissions.allow': ['command:a'],
      'sandbox.readable': ['~/.aws'],
      'sandbox.agents': 'off',
      'forge.url': 'https://forge.invalid',
      'worktrees.inputs': [],
      'branch.template': 'production',
      'mode.denyTools': [],
      'dev.hotReload': true,
    };
    const { untrusted, ...values } = await combined(risky);
    assert.deepEqual(values, configSchema.parse({}));
    assert.equal(untrusted?.settings.length, Object.keys(risky).length);
  });

  it('a value that the person has already, or overrules, needs none', async () => {
    const defaults = configSchema.parse({});
    assert.deepEqual(
      CONFIG_KEYS.filter((key) => needsTrust(key, defaults[key], defaults[key])),
      [],
    );
    const mine = { 'checks.commands': ['mine'] };
    assert.deepEqual(await combined({ 'checks.commands': ['theirs'] }, {}, mine), configSchema.parse(mine));
  });

  it('is shown with one line to an entry, and no hidden character', () => {
    const unit = fc.constantFrom(
      'a',
      ' '.repeat(5),
      '\n',
      '\r',
      '\x1b[2K',
      '\u202e',
      '\u200b',
      '\u2028',
      '\x9b',
    );
    const text = fc.string({ unit });
    fc.assert(
      fc.property(text, fc.array(text, { minLength: 1 }), (key, value) => {
        const lines = describeSettings([{ key, value, isUnknown: true }], 'unknown').split('\n');
        assert.equal(lines.length, 1 + value.length);
        assert.doesNotMatch(lines.join(''), /[\p{Cc}\p{Cf}\p{Zl}]| {9}/u);
      }),
      { seed: 1 },
    );
  });
});
