import assert from 'node:assert/strict';
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { call } from '../../../scripts/scripted-model';
import { tower as runTower } from '../../support/cli';
import { Folder } from '../../support/repository';
import { eventually } from '../../support/scratch';
import { failsWith } from '../../support/tower';
import { Crew } from './crew';
import { AGENT_NAMES, AGENTS } from './tools';

describe('the four agents without the sandbox', () => {
  let crew: Crew;
  before(async () => {
    crew = await Crew.start(undefined, { 'sandbox.agents': 'off' }, ({ home, env }) => {
      // None of these may loosen a role.
      home.write({ '.claude/settings.json': '{"permissions": {"defaultMode": "acceptEdits"}}' });
      env.OPENCODE_CONFIG_CONTENT = '{"agent": {"build": {"permission": {"edit": "allow", "*": "allow"}}}}';
      env.OPENCODE_PERMISSION = '{"edit": "allow", "bash": "allow"}';
      env.INITIAL_AGENT_MODE = 'agent-full-access';
    });
  });
  after(() => crew.stop());

  const nextRequest = () =>
    eventually('a request', async () => (await crew.fixture.must('permit')).requests[0]);

  for (const agent of AGENT_NAMES) {
    const { shell, write, tower } = AGENTS[agent];
    // Codex runs commands in a sandbox of its own, and asks in order to leave it.
    const outside = (cmd: string) =>
      agent === 'codex'
        ? call(
            'exec',
            `text(await tools.exec_command(${JSON.stringify({ cmd, sandbox_permissions: 'require_escalated', justification: 'It is needed.' })}))`,
          )
        : shell(cmd);
    let missionId: string;
    let tree: Folder;

    it(`${agent} asks with its command, hears why it was denied, and goes on`, async () => {
      missionId = await crew.fixture.plan([`${agent}.txt`], { agent });
      const name = `worker-${missionId.toLowerCase()}`;
      const stray = join(crew.fixture.repo.path, 'stray.txt');
      crew.script(
        `You are ${name},`,
        outside(`touch ${stray}`),
        outside(`touch ${agent}.txt`),
        tower('commit', { message: 'Add it' }),
        tower('complete', { report: 'Added.' }),
      );
      tree = new Folder((await crew.fixture.must('spawn', { missionId })).worktree.path);
      const denied = await nextRequest();
      assert.deepEqual(denied.subject, { kind: 'command', value: `touch ${stray}` });
      await crew.fixture.must('permit', {
        request: denied.id,
        answer: 'deny',
        reason: 'Keep to your worktree',
      });
      await crew.fixture.must('permit', { request: (await nextRequest()).id, answer: 'once' });

      await crew.reaches(name, 'idle');
      assert.match(JSON.stringify(crew.lastRequestOf(`You are ${name},`).body), /Keep to your worktree/);
      assert.deepEqual(
        [existsSync(stray), (await crew.fixture.mission(missionId)).status],
        [false, 'completed'],
      );
    });

    it(`${agent} cannot write as a reviewer, and gives its verdict`, async () => {
      const name = `reviewer-${missionId.toLowerCase()}`;
      crew.script(
        `You are ${name},`,
        ...[tree, crew.fixture.repo].flatMap(({ path }) => [
          write(join(path, 'by-tool.txt'), 'x'),
          shell(`touch ${path}/by-shell.txt`),
        ]),
        outside('touch asked.txt'),
        tower('review', { status: 'p2', merge: 'merge' }),
      );
      // The branch's own settings would allow all of that unasked.
      tree.commit({
        '.claude/settings.json': '{"permissions": {"allow": ["Write", "Bash"]}}',
        '.gemini/settings.json': '{"tools": {"allowed": ["write_file", "run_shell_command"]}}',
      });
      await crew.fixture.must('spawn', { missionId, role: 'reviewer' });
      const { attention } = await crew.reaches(name, 'idle');
      assert.equal(attention, undefined, 'it gave a verdict');
      assert.deepEqual(
        [tree.git('status', '--porcelain'), crew.fixture.repo.git('status', '--porcelain')],
        ['', ''],
      );
    });
  }
});

describe('where the sandbox cannot start', () => {
  let crew: Crew;
  before(async () => {
    crew = await Crew.start(undefined, {}, ({ home, env }) => {
      home.write({
        'bin/bwrap': '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n',
      });
      chmodSync(join(home.path, 'bin/bwrap'), 0o755);
      env.PATH = join(home.path, 'bin') + delimiter + env.PATH;
    });
  });
  after(() => crew.stop());

  it('auto says so and asks, and "always" spares the next worker the question', async () => {
    for (const missionId of ['M1', 'M2']) {
      const name = `worker-${missionId.toLowerCase()}`;
      await crew.fixture.plan([missionId], { agent: 'claude' });
      crew.script(`You are ${name},`, AGENTS.claude.shell('touch made'));
      const { warnings, worktree } = await crew.fixture.must('spawn', { missionId });
      assert.match(warnings!.join(), /Claude Code runs without the sandbox.*user namespaces/);
      if (missionId === 'M1') {
        const id = await eventually(
          'the request',
          () => /tower permit (\w+) always/.exec(crew.host.stderr)?.[1],
        );
        assert.equal(existsSync(join(worktree.path, 'made')), false);
        assert.equal((await runTower(crew.fixture.repo.path, ['permit', id, 'always'])).code, 0);
      }
      assert.equal((await crew.reaches(name, 'idle')).sandboxed, false);
      assert.ok(existsSync(join(worktree.path, 'made')));
    }
  });

  it('required refuses', async () => {
    crew.fixture.configure({ 'sandbox.agents': 'required' });
    const missionId = await crew.fixture.plan(['a'], { agent: 'claude' });
    await failsWith(
      crew.fixture.call('spawn', { missionId }),
      'spawn-unavailable',
      /required.*user namespaces/,
    );
  });
});

describe('Codex with only a key in its environment', () => {
  it('is signed in with that key', async () => {
    const crew = await Crew.start(undefined, {}, ({ home, env }) => {
      const settings = home
        .read('.codex/config.toml')
        .replace('env_key = "SCRIPTED_API_KEY"', 'requires_openai_auth = true');
      home.write({ '.codex/config.toml': settings });
      env.OPENAI_API_KEY = 'from-the-environment';
    });
    try {
      await crew.fixture.must('spawn', { missionId: await crew.fixture.plan(['a'], { agent: 'codex' }) });
      await crew.reaches('worker-m1', 'idle');
      assert.equal(crew.lastRequestOf('You are worker-m1').apiKey, 'from-the-environment');
    } finally {
      await crew.stop();
    }
  });
});

describe('an agent that is not signed in', () => {
  let crew: Crew;
  before(async () => {
    crew = await Crew.start(undefined, {}, ({ home, env }) => {
      for (const key of ['ANTHROPIC_API_KEY', 'GEMINI_API_KEY']) delete env[key];
      rmSync(join(home.path, '.config'), { recursive: true });
      home.write({ '.codex/config.toml': home.read('.codex/config.toml').replace(/^model_provider.*/, '') });
    });
  });
  after(() => crew.stop());

  for (const [agent, command] of Object.entries({
    claude: 'claude auth login',
    codex: 'codex login',
    gemini: 'gemini',
    opencode: 'opencode auth login',
  })) {
    it(`${agent} is refused with the command that signs in, before any model is asked`, async () => {
      const missionId = await crew.fixture.plan([`${agent}.txt`], { agent });
      const message = new RegExp(`is not signed in\\. Run \`${command}\``);
      await failsWith(crew.fixture.call('spawn', { missionId }), 'spawn-unavailable', message);
      assert.deepEqual(
        [(await crew.fixture.mission(missionId)).status, crew.model.requests],
        ['planned', []],
      );
    });
  }
});
