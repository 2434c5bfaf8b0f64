import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { whyCmdCannotRun } from '../../src/platform/command-line';
import { runProcess } from '../../src/platform/process';
import { isAlive } from '../../src/platform/process-tree';
import { locateProgram, preferProgram } from '../../src/platform/programs';
import { eventually, scratchFolder } from '../support/scratch';

const isWindows = process.platform === 'win32';

function programIn(folder: string, name: string) {
  const path = join(folder, isWindows ? `${name}.exe` : name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, '#!/bin/sh\n', { mode: 0o755 });
  return path;
}

describe('a program with a bare name', () => {
  it('is never taken from the folder in which it runs', async () => {
    const cwd = scratchFolder();
    for (const folder of [cwd, join(cwd, 'bin')]) programIn(folder, 'planted');
    const env = { PATH: ['', '.', 'bin'].join(delimiter) };
    await assert.rejects(runProcess({ command: 'planted', cwd, env, timeoutMs: 60_000 }), { code: 'ENOENT' });
  });

  it('is the first preferred one that exists, and otherwise the first on PATH', () => {
    const folders = [scratchFolder(), scratchFolder()];
    const [onPath] = folders.map((folder) => programIn(folder, 'tool'));
    const chosen = programIn(scratchFolder(), 'other');
    const env = { PATH: folders.join(delimiter) };
    assert.equal(locateProgram('tool', env), onPath);
    preferProgram('tool', [join(scratchFolder(), 'missing'), chosen]);
    assert.equal(locateProgram('tool', env), chosen);
    preferProgram('tool', ['node_modules/.bin/mocha']);
    assert.equal(locateProgram('tool', env), onPath);
  });
});

describe("the system's shell", () => {
  const shell = (command: string, cwd: string, more = {}) =>
    runProcess({ command, shell: true, cwd, timeoutMs: 60_000, ...more });

  it('never passes a command of two lines on its first', async () => {
    assert.equal((await shell('echo one\nexit 1', scratchFolder())).exitCode, 1);
    assert.equal((await shell('echo one\n', scratchFolder())).exitCode, 0);
  });

  it('is refused what cmd.exe would get wrong', () => {
    assert.match(whyCmdCannotRun('lint\r\ntest', 'C:\\work'), /first line/);
    assert.match(whyCmdCannotRun('test', '\\\\server\\share\\work'), /worktrees\.root/);
    assert.equal(whyCmdCannotRun('lint && test\n', 'Z:\\work'), undefined);
  });

  it('ends with its child when it is cancelled', async () => {
    const cwd = scratchFolder();
    const pidFile = join(cwd, 'pid');
    const script = 'require("fs").writeFileSync("pid", `${process.pid}`); setTimeout(() => {}, 120_000)';
    writeFileSync(join(cwd, 'wait.cjs'), script);
    const cancel = new AbortController();
    const running = shell(`"${process.execPath}" wait.cjs && echo done`, cwd, { signal: cancel.signal });
    const pid = await eventually(
      'the child',
      () => existsSync(pidFile) && Number(readFileSync(pidFile, 'utf8')),
    );
    cancel.abort();
    assert.equal((await running).stopped, 'cancelled');
    await eventually('the child to end', () => !isAlive(pid));
  });
});
