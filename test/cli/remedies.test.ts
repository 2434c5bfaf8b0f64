import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { createProgram } from '../../src/cli/program';
import { terminalVoice } from '../../src/cli/terminal/voice';
import { cliPath, tower } from '../support/cli';
import { toolsNamedIn } from '../support/contract';
import { scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

const commandsIn = (output: string) => [...output.matchAll(/`(tower .*)`$/gm)].map(([, command]) => command);

/** Finds the printed command that starts so, and gives it to a shell unchanged. */
function paste(cwd: string, output: string, start: string) {
  assert.deepEqual(toolsNamedIn(output), []);
  const command = commandsIn(output).find((each) => each.startsWith(start));
  assert.ok(command, `No "${start}" in:\n${output}`);
  const script = `tower() { "$NODE" "$CLI" "$@"; }\n${command}`;
  const env = { ...process.env, NODE: process.execPath, CLI: cliPath() };
  const { status, stdout, stderr } = spawnSync('sh', ['-c', script], { cwd, env, encoding: 'utf8' });
  assert.equal(status, 0, `${command}\n${stdout}${stderr}`);
}

describe('a printed remedy', () => {
  it('takes a mission from its plan to the base, pasted line by line', async () => {
    const fixture = await TowerFixture.create(undefined, { 'checks.commands': ['true'] });
    const { path } = fixture.repo;
    const title = `Don't "echo $HOME" or \`id\`; 修复 *`;
    await fixture.plan(['other']);
    const { id, tree } = await fixture.start(['src'], { title, tasks: ['Pass status code through'] });
    tree.commit({ "docs/it's [1].md": 'b' });
    tree.write({ 'src/a.txt': 'a' });
    fixture.repo.commit({ 'moved.txt': 'm' });
    const refusal = async () => (await tower(path, ['preflight', id])).stdout;

    const first = await refusal();
    assert.match(first, /Open tasks: Pass status code through\./);
    paste(path, first, 'tower mission M2 --task-done');
    paste(path, first, 'tower mission M2 --scope');
    paste(path, first, 'tower commit');
    assert.equal(tree.git('log', '-1', '--format=%s'), title);

    const second = await refusal();
    paste(path, second, 'tower rebase M2');
    paste(path, second, 'tower check M2');
    await fixture.must('send', { to: 'worker-m2', subject: 'A word', body: '' });
    paste(path, (await tower(path, ['complete', '-m', 'Done', '--as', 'worker-m2'])).stdout, 'tower inbox');
    paste(path, second, 'tower complete');
    assert.deepEqual(await fixture.gates(id), []);
  });

  it('works from another folder, where the command was given -C', async () => {
    const fixture = await TowerFixture.create();
    const { id, tree } = await fixture.completed({ 'a.txt': 'a' });
    tree.write({ 'a.txt': 'unwanted' });
    const elsewhere = scratchFolder();
    const { stdout } = await tower(elsewhere, ['-C', fixture.repo.path, 'merge', id]);
    paste(elsewhere, stdout, 'tower discard');
    assert.equal(tree.read('a.txt'), 'a');
  });

  it('names files from the folder in which the person stands', async () => {
    const fixture = await TowerFixture.create({ 'src/a.txt': 'a', 'b.txt': 'b' });
    const { id, tree } = await fixture.completed({ 'src/a.txt': 'changed' });
    tree.write({ 'b.txt': 'unwanted' });
    const inside = join(fixture.repo.path, 'src');
    paste(inside, (await tower(inside, ['merge', id])).stdout, 'tower discard');
    assert.equal(tree.read('b.txt'), 'b');
  });

  it('comes with an error too', async () => {
    const fixture = await TowerFixture.create();
    await fixture.plan(['a']);
    const id = await fixture.plan(['b'], { deps: ['M1'] });
    const { stderr } = await tower(fixture.repo.path, ['spawn', id, '--runtime', 'manual']);
    paste(fixture.repo.path, stderr, 'tower spawn M2');
    assert.equal((await fixture.mission(id)).status, 'active');
  });

  it('keeps a line break, and marks the right tasks where their texts are numbers', async () => {
    const fixture = await TowerFixture.create();
    const { id, tree } = await fixture.start(['src'], { tasks: ['3', 'Two\nlines', 'Done before'] });
    await fixture.must('mission', { missionId: id, taskDrop: 'Done before' });
    const before = (await fixture.mission(id)).tasks.map(({ text }) => text);
    const { stdout } = await tower(tree.path, ['preflight', id]);
    paste(fixture.repo.path, stdout, 'tower call mission');
    assert.deepEqual(
      (await fixture.mission(id)).tasks.map(({ text, status }) => [text, status]),
      before.map((text, index) => [text, index < 2 ? 'done' : 'dropped']),
    );
  });

  it('widens a scope by a file whose name is a wildcard, and by no other', async () => {
    const fixture = await TowerFixture.create();
    const { id, tree } = await fixture.completed({ 'a.txt': 'a', 'docs/*': 'b' }, ['a.txt']);
    paste(
      fixture.repo.path,
      (await tower(fixture.repo.path, ['merge', id])).stdout,
      'tower mission M1 --scope',
    );
    assert.deepEqual(await fixture.gates(id), []);
    tree.commit({ 'docs/other.md': 'c' });
    assert.ok((await fixture.gates(id)).includes('out-of-scope'));
  });

  it('acts on the same repository where it is only a hint', async () => {
    const fixture = await TowerFixture.create();
    for (const scope of ['a', 'b']) await fixture.plan([scope]);
    const elsewhere = scratchFolder();
    const { stdout } = await tower(elsewhere, ['-C', fixture.repo.path, 'status', '--limit', '1']);
    paste(elsewhere, stdout, 'tower status --offset 1');
  });

  it('lets a mission land while the checkout is on another branch', async () => {
    const fixture = await TowerFixture.create();
    const { id } = await fixture.completed({ 'a.txt': 'a' });
    fixture.repo.git('switch', '--create', 'mine');
    const { stdout } = await tower(fixture.repo.path, ['land', id]);
    paste(fixture.repo.path, stdout, 'tower config set merge.requireCheckout false');
    assert.equal((await tower(fixture.repo.path, ['land', id])).code, 0);
    assert.deepEqual([fixture.repo.git('show', 'main:a.txt'), fixture.repo.has('a.txt')], ['a', false]);
  });

  it('changes a setting', async () => {
    const fixture = await TowerFixture.create();
    const printed = (key: string, value: unknown) =>
      terminalVoice(createProgram()).instruct('Set it.', { operation: 'config', arguments: { key, value } });
    assert.equal(
      printed('merge.requireCheckout', false),
      'Set it: `tower config set merge.requireCheckout false`',
    );
    const values = {
      'merge.message': `-"{id}"\n$HOME`,
      'spawn.workerModel': '["4"]',
      'worktrees.keep': ["it's"],
    };
    for (const [key, value] of Object.entries(values)) {
      paste(fixture.repo.path, printed(key, value), 'tower config set');
      assert.deepEqual((await fixture.tower.config())[key], value);
    }
  });

  it('hands any text through the shell unchanged', () => {
    const voice = terminalVoice(createProgram());
    const unit = fc.constantFrom(...'a é日-=\'"`$\\!*?~#&;|<>(){}[]');
    const messages = fc.sample(fc.string({ unit, minLength: 1 }), { seed: 1, numRuns: 300 });
    const commands = messages.flatMap((message) =>
      commandsIn(voice.instruct('Commit.', { operation: 'commit', arguments: { message } })),
    );
    // A text that could be taken for an option goes as JSON.
    const script = `tower() { printf '%s\\n%s\\n' "$1" "$3"; }\n${commands.join('\n')}`;
    const lines = execFileSync('sh', { input: script, encoding: 'utf8' }).split('\n');
    const received = messages.map((_, index) => {
      const [command, text] = lines.slice(2 * index);
      return command === 'call' ? JSON.parse(text).message : text;
    });
    assert.deepEqual(received, messages);
  });
});
