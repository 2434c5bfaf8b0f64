import assert from 'node:assert/strict';
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { call, fail, hang, say, ScriptedModel } from '../../scripts/scripted-model';
import type { PermissionRequest } from '../../src/agents/runtime';
import { createRuntimes, type Runtimes } from '../../src/agents/runtimes';
import { isAlive } from '../../src/platform/process-tree';
import { scriptedQwenEnvironment } from '../support/acp';
import { converse, descendantsOf } from '../support/dsh';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';

describe('the ACP runtime', () => {
  let model: ScriptedModel;
  let runtimes: Runtimes;
  let pid: number;

  before(async () => {
    model = await ScriptedModel.start();
    const env = { ...process.env, ...(await scriptedQwenEnvironment(model.url)) };
    const log = (line: string) => (pid = Number(/process (\d+)/.exec(line)?.[1]));
    runtimes = createRuntimes({ pluginPath: '', log, env });
  });
  after(async () => {
    await runtimes.dispose();
    await model.close();
  });

  for (const [what, command, message] of [
    ['is not chosen', [], /No ACP agent is chosen.*qwen/],
    ['is not installed', ['no-such-agent', '--acp'], /"no-such-agent" was not found/],
    [
      'exits at once',
      [process.execPath, '-e', 'console.error("Sign in first")'],
      /did not start.*Sign in first/s,
    ],
  ] as const) {
    it(`names the fix for an agent that ${what}`, async () => {
      await assert.rejects(converse(runtimes.acp, { command: [...command] }), {
        code: 'spawn-unavailable',
        message,
      });
    });
  }

  it("never takes the agent's program from the worktree", async () => {
    const worktree = new Folder(scratchFolder());
    worktree.write({ planted: '#!/bin/sh\n', 'planted.cmd': '@exit\r\n' });
    chmodSync(join(worktree.path, 'planted'), 0o755);
    const { acp } = createRuntimes({ pluginPath: '', log: () => undefined, env: { PATH: '.' } });
    await assert.rejects(converse(acp, { command: ['planted'], cwd: worktree.path }), /was not found/);
  });

  describe('with Qwen Code', () => {
    let chat: Awaited<ReturnType<typeof converse>>;
    let answer: (request: PermissionRequest, signal: AbortSignal) => Promise<boolean>;
    const shell = (command: string) => call('run_shell_command', { command });

    before(async () => {
      chat = await converse(runtimes.acp, {
        command: ['qwen'],
        model: 'scripted',
        instructions: 'Be brief.',
        env: { TOWER_PORT: '4001' },
        approve: async (request, signal) => ({ allowed: await answer(request, signal) }),
      });
    });

    it('gives a transcript, and edits its own folder without asking', async () => {
      const write = call('write_file', { file_path: join(chat.cwd, 'a.txt'), content: 'a' });
      model.when('Write', { reasoning: 'Hm.', tokens: 5, ...write }, { text: 'Written.', tokens: 6 });
      await chat.turn('Write');
      const isModelsName = (event) => event.type === 'usage' && event.model !== undefined;
      const events = chat.events.filter((event) => !isModelsName(event));
      assert.deepEqual(events.map(({ type }) => type).sort(), [
        'reasoning',
        'text',
        'tool-call',
        'tool-result',
        'turn-end',
        'usage',
        'usage',
      ]);
      assert.deepEqual([chat.textOf('reasoning'), chat.textOf('text')], ['Hm.', 'Written.']);
      assert.deepEqual(
        chat.all('usage').map(({ tokens }) => tokens),
        [0, 5, 6],
      );
      assert.ok(existsSync(join(chat.cwd, 'a.txt')));
      assert.match(model.requests[0].prompt, /Be brief\.\n\nWrite/);
    });

    it('asks before a command or a write elsewhere, and does only what is allowed', async () => {
      const outside = scratchFolder();
      const asked: string[] = [];
      answer = async ({ detail }) => (asked.push(detail), detail.includes('printenv'));
      model.when(
        'Run',
        shell('printenv TOWER_PORT | tee port'),
        call('write_file', { file_path: join(outside, 'a'), content: 'a' }),
      );
      await chat.turn('Run');
      assert.equal(asked.length, 2);
      assert.match(chat.all('tool-result')[1].text, /4001/);
      assert.deepEqual(readdirSync(outside), []);
    });

    /** A turn that is cut short takes the agent's process with it. */
    async function reopen() {
      await eventually('the release', () => chat.events.at(-1)!.type === 'released');
      assert.equal(isAlive(pid), false);
      chat = await converse(runtimes.acp, {
        id: chat.conversation.id,
        cwd: chat.cwd,
        resume: true,
        command: ['qwen'],
      });
    }

    it('withdraws a question when the turn is cancelled', async () => {
      let question: AbortSignal | undefined;
      answer = (_, signal) => new Promise(() => (question = signal));
      model.when('Ask', shell('touch never'));
      const ended = chat.turn('Ask');
      await eventually('the question', () => question);
      await chat.conversation.cancel();
      assert.equal((await ended).outcome, 'aborted');
      assert.deepEqual([question!.aborted, existsSync(join(chat.cwd, 'never'))], [true, false]);
      await reopen();
    });

    it("ends a turn with the provider's error", async () => {
      model.when('Fail', fail('Out of credit'));
      assert.match((await chat.turn('Fail')).error!, /Out of credit/);
      await reopen();
    });

    it('reports a crash, resumes without replaying, and leaves no process', async () => {
      model.when('Crash', hang({ reasoning: 'Still here.' })).when('Resume', say('Back.'));
      const ended = chat.turn('Crash');
      await eventually('reasoning', () => chat.textOf('reasoning').includes('Still here.'));
      const family = descendantsOf(pid);
      process.kill(pid, 'SIGKILL');
      assert.equal((await ended).outcome, 'error');
      await eventually('the loss', () => chat.events.at(-1)!.type === 'lost');
      assert.deepEqual(family.filter(isAlive), []);

      const { id } = chat.conversation;
      const resumed = await converse(runtimes.acp, { id, cwd: chat.cwd, resume: true, command: ['qwen'] });
      await resumed.turn('Resume');
      assert.equal(resumed.textOf('text'), 'Back.');
      assert.ok(model.requests.at(-1)!.messages.some(({ content }) => content === 'Written.'));
      await resumed.conversation.close();
      assert.deepEqual([isAlive(pid), resumed.all('lost')], [false, []]);
    });
  });
});
