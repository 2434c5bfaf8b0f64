import assert from 'node:assert/strict';
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { inLsofListing, inWindowsListings } from '../../src/platform/process-places';
import { isAlive } from '../../src/platform/process-tree';
import { worksIn } from '../../src/tower/worktrees/running';
import { TowerFixture } from '../support/tower';

describe('what still runs in a worktree', () => {
  const children: ChildProcess[] = [];
  after(() => children.forEach((child) => child.kill('SIGKILL')));

  it('is named by a teardown and its dry run, and left running', async () => {
    const fixture = await TowerFixture.create({ 'src/a.txt': 'a' }, { 'worktrees.ports': 2 });
    const { id, tree } = await fixture.start(['src']);
    const port = (await fixture.mission(id)).worktree.port + 1;
    const neighbour = `${tree.path}0`;
    mkdirSync(neighbour);
    const listen = `require('net').createServer().listen(${port}, '127.0.0.1', () => console.log('up'))`;
    const server = spawn(process.execPath, ['-e', listen], { cwd: fixture.repo.path });
    const [inside, stopped, outside] = [join(tree.path, 'src'), tree.path, neighbour].map((cwd) =>
      spawn('sleep', ['600'], { cwd }),
    );
    children.push(server, inside, stopped, outside);
    await once(server.stdout, 'data');
    await fixture.abandon(id);
    const pidsOf = ({ running }: { running?: { pid?: number }[] }) => new Set(running.map(({ pid }) => pid));

    const [dry] = (await fixture.must('teardown', { dryRun: true })).decisions;
    assert.deepEqual(pidsOf(dry), new Set([server.pid, inside.pid, stopped.pid]));
    assert.match(
      dry.reason,
      new RegExp(`Still running there: process ${server.pid} \\(node .* on port ${port}, `),
    );
    assert.match(dry.reason, new RegExp(`process ${inside.pid} \\(sleep`));

    fixture.configure({ 'worktrees.teardown': [`kill -9 ${stopped.pid}`] });
    const [done] = (await fixture.must('teardown')).decisions;
    assert.deepEqual([done.action, pidsOf(done)], ['removed', new Set([server.pid, inside.pid])]);
    assert.deepEqual([server.pid, inside.pid].map(isAlive), [true, true]);
  });

  it("is read from macOS's listing", () => {
    const listing = 'p41\ncnode\nfcwd\nn/w/M1/a:1\nf18\nn[::1]:20001\nf19\nn*:20002\np42\nczsh\nfcwd\nn/w\n';
    assert.deepEqual(inLsofListing(listing), [
      { pid: 41, command: 'node', folder: '/w/M1/a:1', ports: [20001, 20002] },
      { pid: 42, command: 'zsh', folder: '/w', ports: [] },
    ]);
  });

  it("is read from Windows's listings, in any language", () => {
    const lines = [
      null,
      'node "c:\\w\\m1\\vite.js"',
      'code "C:\\w\\M1"',
      'node C:\\w\\M10\\a.js',
      'code C:/w/M1',
    ];
    const processes = lines.map((CommandLine, ProcessId) => ({ ProcessId, Name: 'System', CommandLine }));
    const connections = [
      '  TCP    [::]:20001       [::]:0            ABHÖREN         1',
      '  TCP    127.0.0.1:20002  127.0.0.1:20001   HERGESTELLT     2',
    ].join('\r\n');
    assert.deepEqual(
      inWindowsListings(JSON.stringify(processes), connections).map((each) => [
        each.ports,
        worksIn('C:\\w\\M1', each),
      ]),
      [
        [[], false],
        [[20001], true],
        [[], true],
        [[], false],
        [[], true],
      ],
    );
  });
});
