import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { bash, call, say } from '../../scripts/scripted-model';
import { ROOT } from '../../scripts/toolchain/cache';
import { packForDsh } from '../../scripts/toolchain/dsh-package';
import { pnpmFolder } from '../../scripts/toolchain/tools';
import { AgentProcess } from '../../src/agents/agent-process';
import type { Confinement } from '../../src/platform/confinement';
import { render } from '../../src/platform/phrase';
import { runProcess } from '../../src/platform/process';
import { whyNoSandbox } from '../../src/platform/sandbox-trouble';
import { agentSandbox } from '../../src/tower/worktrees/sandbox';
import { cliPath } from '../support/cli';
import { converse, ScriptedDsh } from '../support/dsh';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { codesOf, TowerFixture } from '../support/tower';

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
    assert.match(render((await whyNoSandbox(env)) ?? ''), /apt install bubblewrap/);
    await assert.rejects(run('echo ran', bin.path, {}, { env }), /bwrap/);
    assert.equal(await whyNoSandbox(process.env), undefined);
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

  it('is cleaned up after a host that was killed', async () => {
    const home = new Folder(scratchFolder());
    const sandbox = { ...NOTHING, writable: [home.path], readOnly: [join(home.path, 'settings')] };
    const request = {
      command: 'echo "$TMPDIR"; sleep 600',
      shell: true,
      cwd: '/',
      timeoutMs: 60_000,
      sandbox,
    };
    const host = `require('./src/platform/process').runProcess({ ...${JSON.stringify(request)}, onOutput(temp) {
      fs.writeSync(1, temp + fs.readdirSync(${JSON.stringify(home.path)}));
      process.kill(process.pid, 'SIGKILL');
    } })`;
    const args = ['-r', './test/support/loader.cjs', '-e', host];
    const ran = await runProcess({ command: process.execPath, args, cwd: ROOT, timeoutMs: 60_000 });
    const [temp, placeholder] = ran.stdout.toString().split('\n');
    assert.equal(placeholder, 'settings');
    await eventually('the clean-up', () => !existsSync(temp) && !home.has('settings'));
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
      const config = await fixture.tower.config();
      const { confinement = {} } = await agentSandbox(fixture.project, config, {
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

describe('sandbox.commands', () => {
  it("keeps a check's test in its worktree, and counts no pass from outside once it is required", async () => {
    const settings = { 'worktrees.setup': ['touch "$TMPDIR/a"'], 'checks.commands': ['sh test.sh'] };
    const fixture = await TowerFixture.create({ 'test.sh': '' }, { 'checks.commands': ['sh test.sh'] });
    const { id } = await fixture.completed({ 'test.sh': 'echo x >> "$TOWER_CHECKOUT/../stray"' });
    await fixture.must('check', { missionId: id });

    fixture.configure({ ...settings, 'sandbox.commands': 'required' });
    const refused = await fixture.call('land');
    assert.equal(refused.ok, false);
    assert.match(JSON.stringify(refused), /checks-failed.*Read-only file system.*sandbox\.writable/);
    assert.equal(fixture.repo.read('../stray'), 'x\n');
    assert.ok((await fixture.gates(id)).includes('checks-failed'));
    fixture.configure({ ...settings, 'sandbox.commands': 'required', 'sandbox.writable': ['~/.cache'] });
    assert.equal((await fixture.gates(id)).at(-1), 'checks-missing');
  });

  it("gives a worker dependencies that are not hard links to the checkout's", async () => {
    const packed = new Folder(scratchFolder());
    packed.write({ 'package/package.json': '{"name":"tiny","version":"1.0.0"}' });
    execFileSync('tar', ['-czf', 'tiny.tgz', 'package'], { cwd: packed.path });
    const pnpm = `"${await pnpmFolder()}/pnpm" install --offline --store-dir "${packed.path}/store"`;
    const files = {
      'package.json': JSON.stringify({ dependencies: { tiny: `file:${packed.path}/tiny.tgz` } }),
    };
    const fixture = await TowerFixture.create(files, { 'worktrees.setup': [pnpm] });
    const { tree } = await fixture.start(['a']);
    assert.equal(statSync(join(tree.path, 'node_modules/tiny/package.json')).nlink, 1);
  });

  it('is offered by the packaged command, whose socket filter works without its executable bit', async () => {
    cliPath();
    const home = scratchFolder();
    execFileSync('tar', ['-xzf', packForDsh(home)], { cwd: home });
    chmodSync(join(home, 'package/seccomp', process.arch, 'apply-seccomp'), 0o644);
    const listen = `node -e "net.createServer().listen(os.tmpdir() + '/s', () => process.exit())"`;
    const fixture = await TowerFixture.create(undefined, { 'checks.commands': [listen] });
    const { id } = await fixture.completed({ a: '' });
    const tower = async (...args: string[]) => {
      const request = { command: process.execPath, cwd: fixture.repo.path, timeoutMs: 60_000 };
      const ran = await runProcess({ ...request, args: [join(home, 'package/cli.js'), '--json', ...args] });
      return JSON.parse(ran.stdout.toString());
    };

    assert.equal((await tower('config', 'init', '--yes')).suggestions['sandbox.commands'], 'auto');
    const refused = await tower('call', 'check', JSON.stringify({ missionId: id }));
    assert.equal(codesOf(refused)[0], 'checks-failed');
    assert.match(refused.blockers[0].detail, /sandbox\.unixSockets/);
    await fixture.must('config', { key: 'sandbox.unixSockets', value: true });
    assert.deepEqual((await fixture.must('land')).landed, [id]);
    assert.equal(fixture.repo.git('status', '--porcelain', '--ignored'), '');
  });
});

describe('a DSH worker in the sandbox', () => {
  for (const [release, runtime] of [
    ['pinned', 'dsh'],
    ['newest', 'dsh'],
    ['newest', 'acp'],
  ] as const) {
    it(`adds dependencies and reaches nothing else: ${release}, as ${runtime}`, async () => {
      const dsh = await ScriptedDsh.start(release);
      try {
        const home = new Folder(dsh.wholeEnv.HOME!);
        home.write({ '.ssh/key': 'SECRET', 'package/package.json': '{"name":"tiny","version":"1.0.0"}' });
        execFileSync('tar', ['-czf', 'tiny.tgz', 'package'], { cwd: home.path });
        const PATH = [await pnpmFolder(), dsh.wholeEnv.PATH].join(delimiter);
        const quiet = { npm_config_offline: 'true', npm_config_update_notifier: 'false' };
        const env = { ...dsh.wholeEnv, ...quiet, PATH, XDG_CACHE_HOME: undefined, VIRTUAL_ENV: '/venv' };
        const fixture = await TowerFixture.create({ 'npm/package.json': '{}', 'pnpm/package.json': '{}' });
        const { tree } = await fixture.start(['**']);
        const place = { path: tree.path, mayWrite: true };
        const config = await fixture.tower.config();
        const { confinement: sandbox } = await agentSandbox(fixture.project, config, place, env);
        dsh.model.when(
          'Add',
          bash('(cd npm && npm install ~/tiny.tgz) && cd pnpm && pnpm add ~/tiny.tgz'),
          bash(`echo "$TMPDIR $VIRTUAL_ENV."; cat ~/.ssh/key; touch .git '${fixture.repo.path}/stray'`),
          call('read', { file_path: join(home.path, '.ssh/key') }),
          say('Added.'),
        );
        const chat = await converse(dsh.createRuntimes({ env })[runtime], {
          cwd: tree.path,
          sandbox,
          env: { VIRTUAL_ENV: undefined },
          command: runtime === 'acp' ? ['dsh'] : undefined,
        });
        assert.equal((await chat.turn('Add tiny')).outcome, 'completed');

        const [added, tried, read] = dsh.model.requests.at(-1)!.results;
        for (const folder of ['npm', 'pnpm']) assert.ok(tree.has(`${folder}/node_modules/tiny`), added);
        assert.ok(home.has('.npm/_cacache') && !fixture.repo.has('stray') && !tree.has('.pnpm-store'));
        assert.match(tried, /\/tmp\/tower-\w+ \.\n.*key: No such.*\.git': Read-only.*stray': Read-only/s);
        if (runtime === 'dsh') assert.match(read, /The sandbox hides/);
        await chat.conversation.close();
        await eventually('its temp folder to go', () => !existsSync(/\/tmp\/tower-\w+/.exec(tried)![0]));
      } finally {
        await dsh.dispose();
      }
    });
  }
});
