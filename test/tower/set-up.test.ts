import assert from 'node:assert/strict';
import { suggestCommands } from '../../src/tower/config/suggestions';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('set-up', () => {
  it('copies the named ignored files and no others, and gives the commands their port', async () => {
    const setup = `node -e "require('fs').writeFileSync('port.out', process.env.TOWER_PORT)"`;
    const fixture = await TowerFixture.create(
      { '.gitignore': '.env*\n*.out\nsecrets\n' },
      { worktrees: { copy: ['.env', 'notes.txt'], setup: [setup] } },
    );
    fixture.repo.write({
      '.env': 'A=1',
      '.env.prod': 'no',
      'notes.txt': 'not ignored',
      'secrets/dev/key': 'k',
    });
    fixture.repo.write({ '.worktreeinclude': Buffer.from('\ufeff# keys\r\nsecrets\\dev\r\n', 'utf16le') });
    const { id, tree } = await fixture.start(['src']);
    assert.deepEqual(
      ['.env', 'secrets/dev/key', '.env.prod', 'notes.txt'].map((name) => tree.has(name)),
      [true, true, false, false],
    );
    assert.equal(Number(tree.read('port.out')), (await fixture.mission(id)).worktree.port);
  });

  it('starts no agent when it fails, and can be retried', async () => {
    const fixture = await TowerFixture.create(undefined, { 'worktrees.setup': ['echo no network&& exit 7'] });
    const id = await fixture.plan(['src']);
    const { blockers } = await fixture.call('spawn', { id, runtime: 'manual' });
    assert.deepEqual(
      [blockers[0].code, (await fixture.mission(id)).status, (await fixture.must('roster')).roster],
      ['setup-failed', 'planned', []],
    );
    assert.match(blockers[0].detail, /exited with 7[^]*no network/);
    fixture.configure({ 'worktrees.setup': ['exit 0'] });
    await fixture.spawn(id);
    assert.equal((await fixture.mission(id)).worktree.setup, 'done');
  });

  it('is suggested from the lockfile and the test script', async () => {
    const folder = new Folder(scratchFolder());
    folder.write({
      'package.json': '\ufeff{"scripts":{"test":"vitest"},"devDependencies":{}}',
      'pnpm-lock.yaml': '',
      'go.mod': '',
      '.env': '',
      '.env.example': '',
    });
    assert.deepEqual(await suggestCommands(folder.path), {
      'worktrees.setup': ['pnpm install --frozen-lockfile'],
      'worktrees.copy': ['.env'],
      'checks.commands': ['pnpm test', 'go test ./...'],
    });
  });
});
