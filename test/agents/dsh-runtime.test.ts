import assert from 'node:assert/strict';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { bash, call, fail, hang, say } from '../../scripts/scripted-model';
import type { PermissionRequest, ToolBox } from '../../src/agents/runtime';
import { isAlive } from '../../src/platform/process-tree';
import { converse, descendantsOf, ScriptedDsh } from '../support/dsh';
import { eventually, scratchFolder } from '../support/scratch';

describe('the DSH runtime', () => {
  let dsh: ScriptedDsh;
  const open = (request = {}) => converse(dsh.runtimes.dsh, request);
  const lastRequest = () => dsh.model.requests.at(-1)!;

  before(async () => (dsh = await ScriptedDsh.start()));
  beforeEach(() => dsh.model.reset());
  after(() => dsh.dispose());

  describe('a turn', () => {
    it('streams reasoning, text and usage, and ends once', async () => {
      dsh.model.when('Hi', {
        reasoning: 'Hm\u2028…',
        text: '你好 🙂',
        tokens: 42,
        pace: { chars: 2, ms: 0 },
      });
      const chat = await open();
      await chat.turn('Hi');
      await chat.conversation.close();
      assert.deepEqual(chat.events, [
        { type: 'reasoning', text: 'Hm' },
        { type: 'reasoning', text: '\u2028…' },
        { type: 'text', text: '你好' },
        { type: 'text', text: ' 🙂' },
        { type: 'usage', tokens: 42, model: dsh.model.requests[0].model },
        { type: 'turn-end', outcome: 'completed' },
      ]);
    });

    it('tells how each command ended, and what an edit changed', async () => {
      const edit = call('edit', { file_path: 'a.txt', old_string: 'two', new_string: '2' });
      const write = call('write', { file_path: 'a.txt', content: 'one\ntwo\n' });
      dsh.model.when('Hi', bash('echo "[fine]"'), bash('echo bad; exit 3'), write, edit, say('Done.'));
      const chat = await open({ access: 'write' });
      await chat.turn('Hi');
      const [fine, bad, , edited] = chat.all('tool-result');
      const [{ before, after }] = edited.changes;
      assert.deepEqual([fine.exitCode, bad.exitCode, before, after], [0, 3, 'one\ntwo', 'one\n2']);
    });

    it('uses the chosen model and effort, and keeps instructions as plain text', async () => {
      const instructions = 'Keep {{cwd}} and {{unknown}} as they are.';
      const chat = await open({ model: 'deepseek-v4-pro', reasoningEffort: 'low', instructions });
      await chat.turn('Hi');
      assert.equal(lastRequest().model, 'deepseek-v4-pro');
      assert.equal(lastRequest().effort, 'low');
      assert.ok(lastRequest().prompt.includes(instructions));
    });

    it('can be cancelled: the model sees the request aborted, and the tokens still count', async () => {
      dsh.model.when('Think', hang());
      const chat = await open();
      await chat.conversation.prompt('Think');
      await eventually('reasoning', () => chat.textOf('reasoning'));
      await chat.conversation.cancel();
      assert.equal((await chat.turnEnd()).outcome, 'aborted');
      await eventually('the abort', () => lastRequest().state === 'aborted');
      assert.ok(chat.all('usage')[0].tokens > 0);
      assert.equal((await chat.turn('Again')).outcome, 'completed');
    });

    it('ends once when it is closed straight after the prompt', async () => {
      dsh.model.when('Think', hang());
      const chat = await open();
      await Promise.all([chat.conversation.prompt('Think'), chat.conversation.close()]);
      assert.deepEqual(chat.all('turn-end'), [{ type: 'turn-end', outcome: 'aborted' }]);
      await assert.rejects(chat.conversation.prompt('More'), /closed/);
    });

    it('takes steering while it runs, and is never started by it', async () => {
      const chat = await open();
      await chat.conversation.steer('Too early');
      dsh.model.when('Work', async () => {
        await chat.conversation.steer('Also this');
        return say('First part');
      });
      await chat.turn('Work');
      assert.match(lastRequest().prompt, /Also this/);
      assert.doesNotMatch(lastRequest().prompt, /Too early/);
      assert.equal(chat.all('turn-end').length, 1);
    });

    it("ends with the provider's error, and the fix for a refused key", async () => {
      dsh.model.when('Hi', fail('No such model'), fail('Wrong key', 401));
      const chat = await open();
      assert.deepEqual(await chat.turn('Hi'), { type: 'turn-end', outcome: 'error', error: 'No such model' });
      assert.match((await chat.turn('Hi')).error!, /^Wrong key.*Set Up DSH/);
    });

    it('is refused up front for a provider that DSH does not have', async () => {
      await assert.rejects(open({ provider: 'nobody' }), {
        code: 'spawn-unavailable',
        message: /no provider "nobody".*deepseek-official/,
      });
    });
  });

  describe('tools', () => {
    const tools: ToolBox = {
      list: [{ name: 'tower_echo', description: 'Echoes.', inputSchema: { type: 'object' } }],
      call: async (_name, args) => ({ text: JSON.stringify(args), isError: 'bad' in (args as object) }),
      mcp: { url: '', token: '' },
    };

    for (const [access, builtIn] of Object.entries({
      none: [],
      read: ['glob', 'grep', 'read'],
      write: ['bash', 'edit', 'glob', 'grep', 'read', 'write'],
    })) {
      it(`offers exactly the allow-list for access "${access}"`, async () => {
        await (await open({ access, tools })).turn('Hi');
        assert.deepEqual(lastRequest().tools.sort(), [...builtIn, 'tower_echo'].sort());
      });
    }

    it('refuses a tool that is not on the list', async () => {
      const write = call('write', { file_path: 'a.txt', content: 'a' });
      dsh.model.when('Go', write, bash('touch b.txt'), call('subagent', { description: 'x', prompt: 'x' }));
      const chat = await open({ access: 'read' });
      await chat.turn('Go');
      assert.deepEqual(
        chat.all('tool-result').map(({ isError }) => isError),
        [true, true, true],
      );
      assert.deepEqual(readdirSync(chat.cwd), []);
    });

    it("calls the caller's tools, and reports calls and results", async () => {
      dsh.model.when('Go', call('tower_echo', { a: 1 }), call('tower_echo', { bad: true }));
      const chat = await open({ tools });
      await chat.turn('Go');
      const [asked] = chat.all('tool-call');
      const [good, bad] = chat.all('tool-result');
      assert.deepEqual(asked, { type: 'tool-call', id: good.id, name: 'tower_echo', input: '{"a":1}' });
      assert.deepEqual([good.text, good.isError, bad.isError], ['{"a":1}', false, true]);
      assert.match(lastRequest().results[1], /\{"bad":true\}/);
    });

    it("gives each conversation's shell its own variables, and never the API key", async () => {
      dsh.model.when('Go', bash('echo "[$TOWER_PORT|$DEEPSEEK_API_KEY]"'));
      const chats = await Promise.all([open({ env: { TOWER_PORT: '4001' } }), open()]);
      await Promise.all(chats.map((chat) => chat.turn('Go')));
      assert.deepEqual(
        chats.map((chat) => chat.all('tool-result')[0].text.trim()),
        ['[4001|]', '[|]'],
      );
    });
  });

  describe('the sandbox', () => {
    const escalation = { sandbox_permissions: 'danger-full-access', justification: 'It is needed.' };

    it('lets the shell and the file tools write inside the folder only', async () => {
      const outside = scratchFolder();
      dsh.model.when(
        'Go',
        bash(`touch shell.txt; touch ${outside}/shell.txt`),
        call('write', { file_path: 'tool.txt', content: 'a' }),
        call('write', { file_path: join(outside, 'tool.txt'), content: 'a' }),
      );
      const chat = await open();
      await chat.turn('Go');
      assert.deepEqual(readdirSync(chat.cwd), ['shell.txt', 'tool.txt']);
      assert.deepEqual(readdirSync(outside), []);
    });

    for (const [who, answer] of [
      ['nobody can answer', undefined],
      ['the person says no', async () => false],
      ['asking fails', () => Promise.reject(new Error('No window'))],
      ['the person says yes', async () => true],
    ] as const) {
      const allowed = who.endsWith('yes');
      it(`is ${allowed ? 'left for one command' : 'kept'} when ${who}`, async () => {
        const outside = scratchFolder();
        const asked: PermissionRequest[] = [];
        dsh.model.when('Go', bash(`touch ${outside}/asked`, escalation), bash(`touch ${outside}/unasked`));
        const approve =
          answer &&
          ((request: PermissionRequest) => (
            asked.push(request),
            answer().then((allowed) => ({ allowed, reason: 'Not today.' }))
          ));
        await (await open({ approve })).turn('Go');
        assert.deepEqual(readdirSync(outside), allowed ? ['asked'] : []);
        assert.equal(asked.length, answer ? 1 : 0);
        assert.equal(dsh.model.requests.at(-1)!.prompt.includes('Not today.'), who.endsWith('says no'));
        for (const { title, detail, subject } of asked) {
          assert.deepEqual(subject, { kind: 'command', value: `touch ${outside}/asked` });
          assert.match(`${title} ${detail}`, /It is needed.*touch .*asked/);
        }
      });
    }

    it('withdraws the question when the turn is cancelled', async () => {
      dsh.model.when('Go', bash('true', escalation));
      let question: AbortSignal | undefined;
      const approve = (_: unknown, signal: AbortSignal) => new Promise(() => (question = signal));
      const chat = await open({ approve });
      await chat.conversation.prompt('Go');
      await eventually('the question', () => question);
      await chat.conversation.cancel();
      assert.equal((await chat.turnEnd()).outcome, 'aborted');
      assert.equal(question!.aborted, true);
    });
  });

  describe('storage', () => {
    const logsOf = (id: string) =>
      readdirSync(join(dsh.home, 'sessions'), { recursive: true }).filter((path) => path.includes(id));

    it('lists the models, with their efforts and the default', async () => {
      const { models, defaultModel, canDelete } = await dsh.runtimes.dsh.catalog();
      assert.deepEqual(models.find(({ model }) => model === defaultModel?.model)?.efforts, [
        'off',
        'low',
        'high',
        'max',
      ]);
      assert.equal(canDelete, true);
      assert.equal(dsh.runtimes.dsh.home, dsh.home);
    });

    it('lists by folder, and deletes only a closed conversation of that folder', async () => {
      const runtime = dsh.runtimes.dsh;
      const [chat, other] = await Promise.all([open(), open()]);
      const { id } = chat.conversation;
      await Promise.all([chat.turn('Hi'), other.turn('Hi')]);
      await chat.conversation.rename('A catch');
      const link = join(scratchFolder(), 'link');
      symlinkSync(chat.cwd, link, 'junction');
      assert.deepEqual(await runtime.list(link), [id]);

      await assert.rejects(runtime.delete(id, chat.cwd), { code: 'workspace-busy' });
      await chat.conversation.close();
      await runtime.delete(id, other.cwd);
      assert.deepEqual(await runtime.list(chat.cwd), [id]);
      assert.notDeepEqual(logsOf(id), []);

      await runtime.delete(id, chat.cwd);
      await runtime.delete(id, chat.cwd);
      assert.deepEqual([await runtime.list(chat.cwd), logsOf(id)], [[], []]);
      assert.deepEqual(await runtime.list(other.cwd), [other.conversation.id]);
      await assert.rejects(open({ id, cwd: chat.cwd, resume: true }), { code: 'spawn-unavailable' });
    });
  });

  it('reports a crash, leaves no shell behind, and resumes with the history and the sandbox', async () => {
    const outside = scratchFolder();
    dsh.model.when(
      'Remember 42',
      say('Noted.'),
      bash('touch started; sleep 600'),
      bash(`touch ${outside}/a b`),
    );
    const [busy, idle] = await Promise.all([open(), open()]);
    await busy.turn('Remember 42');
    await busy.conversation.prompt('Wait');
    await eventually('the shell', () => existsSync(join(busy.cwd, 'started')));
    const shells = descendantsOf(dsh.pid);
    assert.notDeepEqual(shells, []);

    dsh.crash();
    await eventually('the loss', () => idle.all('lost')[0]);
    const reason = 'DSH stopped: it got SIGKILL.';
    assert.deepEqual(busy.events.slice(-2), [
      { type: 'turn-end', outcome: 'error', error: reason },
      { type: 'lost', reason },
    ]);
    assert.deepEqual(idle.events, [{ type: 'lost', reason }]);
    assert.deepEqual(shells.filter(isAlive), []);

    const resumed = await open({ id: busy.conversation.id, cwd: busy.cwd, resume: true });
    await busy.conversation.close();
    assert.equal((await resumed.turn('Go on')).outcome, 'completed');
    assert.ok(lastRequest().messages.some(({ content }) => content === 'Noted.'));
    assert.deepEqual([readdirSync(outside), readdirSync(busy.cwd)], [[], ['b', 'started']]);
  });
});
