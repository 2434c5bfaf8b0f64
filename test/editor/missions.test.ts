import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scriptAgents } from '../../scripts/demo/agents';
import { bash, call, hang, say } from '../../scripts/scripted-model';
import { ScriptedDsh } from '../support/dsh';
import { Editor, photographFailure } from '../support/editor';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('missions with real DSH workers, in the packaged extension', () => {
  let dsh: ScriptedDsh;
  let fixture: TowerFixture;
  let editor: Editor;

  before(async () => {
    dsh = await ScriptedDsh.start();
    fixture = await TowerFixture.create({ 'README.md': 'Hello\n', 'src/a.js': 'a\n', 'src/b.js': 'b\n' });
    editor = await Editor.start({ folder: fixture.repo.path, env: dsh.env });
    await editor.showTower();
  });
  afterEach(function () {
    return photographFailure(editor, this.currentTest);
  });
  after(async () => {
    await editor?.stop();
    await dsh?.dispose();
  });

  const complete = [call('tower_complete', { report: 'Done.' }), say('Finished.')];

  it('a mission from the palette is done by a sandboxed worker, and merged from the tree', async () => {
    dsh.model.when(
      'Add a greeting',
      call('write', { file_path: 'src/hello.js', content: 'hello\n' }),
      bash('git add --all'),
      call('tower_commit', { message: 'Greet' }),
      ...complete,
    );
    await editor.sideBar.getByRole('button', { name: 'New Mission', exact: true }).waitFor();
    await editor.command('Tower: New Mission…');
    await editor.answer('What should be different', 'Add a greeting');
    await editor.asked('Which files may change?');
    await editor.input.fill('src/*.js');
    await editor.pick(/src\/\*\.js.*2 files/);
    await editor.pick(/Use This Scope.*2 files/);
    await editor.answer('Anything else', 'Be polite.');

    await editor.clickOnRow('M1 Add a greeting', 'Spawn Worker');
    await editor.row(/M1 Add a greeting.*can merge · \+1 −0/).waitFor();
    const request = dsh.model.requestsFor('Add a greeting').at(-1)!;
    assert.match(request.prompt, /Be polite\./);
    assert.match(request.results[1], /index\.lock/, 'the sandbox keeps plain git from writing');

    const before = fixture.repo.head();
    await editor.clickOnRow('M1', 'Preflight');
    await editor.notification('M1 passes every gate').waitFor();
    await editor.clickOnRow('M1', 'Merge');
    await editor.notification('Merged M1 into main.').getByRole('button', { name: 'Undo' }).waitFor();
    assert.deepEqual(fixture.parentsOf('main'), [
      before,
      fixture.repo.git('rev-parse', 'tower/m1-add-a-greeting'),
    ]);
    assert.equal(fixture.repo.read('src/hello.js'), 'hello\n');
  });

  it('a mission that strays is refused, and the tree shows the file and what to do', async () => {
    const id = await fixture.plan(['src/a.js'], { title: 'Stray' });
    const commitPastTower = async () => {
      new Folder((await fixture.mission(id)).worktree.path).commit({
        'src/a.js': 'A\n',
        'README.md': 'Strayed\n',
      });
      return complete[0];
    };
    dsh.model.when('Stray', commitPastTower, complete[1]);
    await editor.clickOnRow('M2 Stray', 'Spawn Worker');
    await editor.row(/M2 Stray.*Outside the scope/).waitFor();
    await editor.row('README.md').waitFor();
    await editor.row('Send Back to Worker').waitFor();
    await editor.statusItem(/Tower\s+1/).waitFor();
    assert.equal(await editor.page.locator('.activitybar .badge-content:visible').innerText(), '1');

    const before = fixture.repo.head();
    await editor.clickOnRow('M2', 'Merge');
    await editor.notification('Outside the scope: README.md').waitFor();
    assert.equal(fixture.repo.head(), before);

    await editor.clickRow('Widen Scope');
    await editor.row(/M2 Stray.*can merge/).waitFor();
    assert.deepEqual((await fixture.mission(id)).scope, ['src/a.js', 'README.md']);
    await fixture.abandon(id);
  });

  it('real DSH, as an MCP client of the bridge, plans a mission that appears in the tree', async () => {
    dsh.model.when(
      'Plan it',
      call('tower_plan', { missions: [{ title: 'Planned over MCP', scope: ['docs'] }] }),
    );
    const { url, token } = JSON.parse(fixture.stateDir.read('bridge.json'));
    const headers = { Authorization: `Bearer ${token}` };
    const config = {
      serverName: 'tower',
      transport: 'streamable-http',
      url: `${url}/mcp`,
      headers,
      failOnStartupError: true,
    };
    const neutral = new Folder(scratchFolder());
    neutral.write({
      'patch.yml': JSON.stringify([{ insert: [{ id: 'mcp', name: '@deepseek-ai/dsh-mcp-client', config }] }]),
    });
    const [node, entry] = dsh.command;
    const args = [entry, '--profile', 'headless', '--patch', join(neutral.path, 'patch.yml'), 'Plan it'];
    await promisify(execFile)(node, args, { cwd: neutral.path, env: { ...process.env, ...dsh.env } });
    await editor.row('M3 Planned over MCP').waitFor();
  });

  it('a worker that stops early shows its last words, and goes on after an interrupt and after a reload', async () => {
    dsh.model.when('Planned over MCP', say('I give up.'), hang(), hang());
    const requests = () => dsh.model.requestsFor('# Mission M3');
    await editor.clickOnRow('M3', 'Spawn Worker');
    await editor.row(/M3.*Stopped before finishing/).waitFor();
    await editor.row('I give up.').waitFor();

    await editor.clickRow('Send Message…');
    await editor.answer('Message to worker-m3', 'Try once more.');
    await eventually('the message', () => requests()[1]?.prompt.includes('Try once more.'));
    await editor.clickOnRow(/M3.*thinking/, 'Interrupt');
    await eventually('the abort', () => requests()[1].state === 'aborted');
    await editor.clickOnRow(/M3.*Stopped/, 'Resume');
    await eventually('the third turn', () => requests()[2]);

    await editor.reload();
    await editor.row(/worker-m3.*interrupted/).waitFor();
    scriptAgents(dsh.model, 0);
    await editor.command('Tower: Resume Interrupted Agents');
    await editor.row(/M3.*can merge/).waitFor();
    assert.equal(new Set(requests().map(({ conversation }) => conversation)).size, 1);
  });

  it("Run Plan takes any mission through the demo's worker and reviewer", async () => {
    fixture.configure({ 'review.requireReview': true });
    await fixture.plan(['lib/**/*.{js,ts}'], { title: 'Anything', tasks: ['One', 'Two'], deps: ['M3'] });
    await editor.row(/M4 Anything.*after M3 · 0\/2/).waitFor();
    await editor.clickOnRow(/^Planned/, 'Run Plan');
    await editor.notification('Landed M3, M4.').waitFor();
    assert.equal(fixture.repo.read('lib/m4.js'), '// Scripted worker, for M4: Anything\n');
    assert.ok(dsh.model.requestsFor(({ tools }) => tools.includes('tower_review')).length > 0);
  });
});
