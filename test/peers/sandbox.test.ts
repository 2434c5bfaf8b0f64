import assert from 'node:assert/strict';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { AgentProcess } from '../../src/agents/agent-process';
import type { Confinement } from '../../src/platform/confinement';
import { runProcess } from '../../src/platform/process';
import { sandboxTrouble } from '../../src/platform/sandbox-trouble';
import { loadConfig } from '../../src/tower/config/layers';
import { sandboxFor } from '../../src/tower/worktrees/sandbox';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

const NOTHING = { writable: [], readOnly: [], hidden: [] };

async function run(command: string, cwd: string, sandbox: Partial<Confinement>, more: object = {}) {
  const request = { command, cwd, shell: true, timeoutMs: 60_000, sandbox: { ...NOTHING, ...sandbox } };
  const ran = await runProcess({ ...request, ...more });
  return { ...ran, said: ran.stdout.toString(), complaint: ran.stderr.toString() };
}

/** Those of the paths that a shell in the sandbox can write. */
async function written(paths: string[], cwd: string, sandbox: Partial<Confinement>) {
  const script = 'for p; do (echo x >> "$p") 2>/dev/null && echo "$p"; done';
  const { said } = await run('sh', cwd, sandbox, { shell: false, args: ['-c', script, 'sh', ...paths] });
  return said.split('\n').filter(Boolean);
}

describe('the sandbox', () => {
  it('says why it cannot start, and starts once that is put right', async () => {
    const bin = new Folder(scratchFolder());
    const env = { PATH: bin.path };
    assert.match((await sandboxTrouble(env)) ?? '', /apt install bubblewrap/);
    await assert.rejects(run('echo ran', bin.path, {}, { env }), /bwrap/);
    assert.equal(await sandboxTrouble(process.env), undefined);
  });

  it('takes paths literally and through links, and leaves nothing behind', async () => {
    const top = new Folder(scratchFolder());
    const odd = `it's "a" [x] $HOME *`;
    top.write({
      [`${odd}/kept`]: '',
      [`${odd}/se*ret/key`]: 'key',
      [`${odd}/secret/key`]: 'open',
      'x/a': '',
    });
    symlinkSync(join(top.path, odd), join(top.path, 'link'));
    const at = (name: string) => join(top.path, 'link', name);
    const sandbox = {
      writable: [at(''), join(top.path, 'new/cache'), join(top.path, '[x]')],
      readOnly: [at('kept'), at('absent'), at('deep/absent')],
      hidden: [at('se*ret'), at('no-secret')],
    };
    const allowed = [at('file'), join(top.path, 'new/cache/file')];
    const refused = [at('kept'), at('absent'), at('deep/absent'), join(top.path, 'x/a'), '/tmp/tower-stray'];
    assert.deepEqual(await written([...allowed, ...refused], at(''), sandbox), allowed);
    assert.equal((await run('cat "se*ret/key" secret/key', at(''), sandbox)).said, 'open');
    assert.deepEqual(readdirSync(at('')).sort(), ['file', 'kept', 'se*ret', 'secret']);
  });

  it('pipes, exits and stops as without it, and has a temp folder for as long as it runs', async () => {
    const cwd = scratchFolder();
    const piped = await run('cat > "$TMPDIR/a"; cat "$TMPDIR/a"; echo "$TMPDIR"', cwd, {}, { input: 'in\n' });
    const [input, temp = ''] = piped.said.split('\n');
    assert.deepEqual([input, temp.length < 30, existsSync(temp)], ['in', true, false]);
    assert.equal((await run('no-such-program', cwd, {})).exitCode, 127);
    await assert.rejects(run('no-such-program', cwd, {}, { shell: false }), { code: 'ENOENT' });

    const cancel = new AbortController();
    const more = { signal: cancel.signal, onOutput: () => cancel.abort() };
    const line = 'trap "sleep 0.2; echo tidied; exit" TERM; setsid sleep 600 & echo ready; wait';
    const stopped = await run(line, cwd, {}, more);
    assert.deepEqual([stopped.stopped, stopped.said], ['cancelled', 'ready\ntidied\n']);
  });

  it('runs an agent on its standard streams', async () => {
    const cwd = scratchFolder();
    const script = 'read word; echo "$word" > no || echo "$TMPDIR"';
    const agent = await AgentProcess.start(['sh', '-c', script], cwd, process.env, NOTHING);
    agent.stdin.write('hello\n');
    const temp = (await text(agent.stdout)).trim();
    assert.equal(await agent.ended, 'it exited with 0');
    assert.match(temp, /^\/tmp\/tower-/);
    assert.deepEqual([readdirSync(cwd), existsSync(temp)], [[], false]);
    await eventually('its complaint', () => agent.lastWords.includes('Read-only file system'));
  });

  for (const root of ['', 'trees']) {
    it(`keeps the repository whole under a writable folder, with worktrees.root "${root}"`, async () => {
      const fixture = await TowerFixture.create(undefined, {
        'worktrees.root': root,
        'sandbox.writable': ['..'],
      });
      const [own, other] = [await fixture.start(['a']), await fixture.start(['b'])];
      const { path } = own.tree;
      const checkout = fixture.repo.path;
      new Folder(join(checkout, '..')).write({ 'beside/file': '' });
      const config = await loadConfig(fixture.stateDir.path);
      const { confinement = {} } = await sandboxFor(fixture.tower, config, 'agents', {
        path,
        mayWrite: true,
      });

      const allowed = [join(path, 'README.md'), join(checkout, '../beside/new')];
      const inCheckout = ['README.md', 'new', '.git/config', '.git/hooks/new'].map((name) =>
        join(checkout, name),
      );
      const refused = [...inCheckout, join(path, '.git'), join(path, '../new'), join(other.tree.path, 'new')];
      assert.deepEqual(await written([...allowed, ...refused], path, confinement), allowed);
      const line = `git status -s && git diff --stat && git log --oneline && ls -A '${fixture.stateDir.path}'`;
      const { said, exitCode } = await run(line, path, confinement);
      assert.equal(exitCode, 0);
      assert.match(said, /^ M README.md\n.*1 insertion\(\+\)\n\w+ [^\n]+\n$/s);
    });
  }
});
