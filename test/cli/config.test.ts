import assert from 'node:assert/strict';
import { tower } from '../support/cli';
import { TowerFixture } from '../support/tower';

describe('tower config', () => {
  it('sets, gets and lists, with JSON or a bare word', async () => {
    const fixture = await TowerFixture.create();
    const config = (...args: string[]) => tower(fixture.repo.path, ['config', ...args]);
    for (const [key, word, value] of [
      ['merge.requireCheckout', 'false', false],
      ['merge.strategy', 'squash', 'squash'],
      ['merge.message', '"{title}"', '{title}'],
      ['branch.template', '{id}', '{id}'],
      ['spawn.workerModel', '4', '4'],
      ['spawn.maxTokens', '4', 4],
      ['spawn.maxTokens', 'null', null],
      ['checks.commands', '["npm test"]', ['npm test']],
    ] as const) {
      assert.equal((await config('set', key, word)).code, 0, key);
      assert.deepEqual((await fixture.tower.config())[key], value);
    }
    assert.equal((await config('get', 'merge.strategy')).stdout, 'squash\n');
    const { stdout } = await config();
    assert.match(stdout, /^merge\.requireCheckout +repository +false$/m);
    assert.match(stdout, /^checks\.batch +default +false$/m);
    assert.equal((await config('get', 'checks.batch', '--json')).json.settings[0].source, 'default');

    for (const args of [['set', 'checks.batch', 'maybe'], ['get', 'nonsense'], ['nonsense']]) {
      const { code, stderr } = await config(...args);
      assert.deepEqual([code, /invalid-argument/.test(stderr)], [2, true], stderr);
    }
  });

  it('init writes its suggestions only when told to, and neither secrets nor over a choice', async () => {
    const fixture = await TowerFixture.create(
      { 'package.json': '{"scripts":{"test":"mocha"}}', 'package-lock.json': '{}', '.commitlintrc': '' },
      { 'checks.commands': ['mine'], 'sandbox.commands': 'off' },
    );
    fixture.repo.write({ '.env': 'KEY=1' });
    const init = (...args: string[]) => tower(fixture.repo.path, ['config', 'init', ...args]);
    const before = fixture.stateDir.read('config.json');

    const { stdout } = await init();
    assert.match(stdout, /worktrees\.setup.*\n {2}npm ci\n[^]*Nothing was changed/);
    assert.match(stdout, /tower config set worktrees\.copy '\[".env"\]'/);
    assert.equal((await init('--json')).json.written, false);
    assert.match((await init('--yes', '--as', 'tower')).stderr, /not-authorized/);
    assert.equal(fixture.stateDir.read('config.json'), before);

    assert.equal((await init('--yes')).code, 0);
    assert.deepEqual(JSON.parse(fixture.stateDir.read('config.json')), {
      'checks.commands': ['mine'],
      'sandbox.commands': 'off',
      'merge.strategy': 'rebase',
      'merge.regenerate': { 'package-lock.json': 'npm install --package-lock-only' },
      'worktrees.setup': ['npm ci'],
      'worktrees.spares': 2,
    });
    assert.match((await init()).stdout, /Nothing to suggest/);
  });
});
