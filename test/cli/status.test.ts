import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { LiveView } from '../../src/cli/terminal/live-view';
import { CliProcess, stopAll, tower } from '../support/cli';
import { eventually } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('tower status', () => {
  let fixture: TowerFixture;
  before(async () => {
    fixture = await TowerFixture.create({ 'a.txt': 'a\n' }, { 'checks.commands': ['echo broken; false'] });
    await fixture.completed({ 'a.txt': 'mine\n' });
    fixture.repo.commit({ 'a.txt': 'theirs\n' });
  });
  after(stopAll);

  it('shows the gates beside a conflict, and the port, checks and review of one mission', async () => {
    assert.deepEqual((await fixture.mission('M1')).checks, { state: 'not-run' });
    await fixture.call('check', { missionId: 'M1' });
    await fixture.review('M1', { merge: 'hold', findings: [{ text: 'Wait', file: 'a.txt', line: 1 }] });
    const [list, one] = await Promise.all(
      ['-g', 'M1'].map((word) => tower(fixture.repo.path, ['status', word])),
    );
    assert.match(list.stdout, /M1 .*stale-base.* conflicts with main/);
    const { worktree } = await fixture.mission('M1');
    assert.match(
      one.stdout,
      new RegExp(`^port +${worktree?.port}\\b.*\nchecks +failed\nreview +clean, hold, by reviewer`, 'm'),
    );
    assert.match(one.stdout, /Review findings\n {2}- a\.txt:1: Wait\n\nFailed check\n[^]*broken/);
  });

  it('with --watch follows changes at a terminal, in a pipe and as JSON, and ends with its reader', async () => {
    const start = (args: string[], atTerminal = false) =>
      new CliProcess(fixture.repo.path, ['status', '--watch', ...args], { atTerminal });
    const all = [start([], true), start([]), start(['--json']), start([])];
    const [terminal, piped, json, deserted] = all;
    for (const run of all) await run.prints(/completed/);
    deserted.child.stdout.destroy();
    await fixture.plan(['b'], { title: 'Arrives later' });
    for (const run of [terminal, piped, json]) await run.prints(/Arrives later/);
    await eventually('the end of the watch that nobody reads', () => deserted.code !== null);

    terminal.type('q');
    await Promise.all([terminal.ended, piped.stop('SIGINT'), json.stop()]);
    assert.deepEqual(
      all.map(({ code }) => code),
      [0, 0, 0, 0],
    );
    assert.match(terminal.stdout.split('\x1b[?1049l')[1], /Arrives later/);
    assert.ok(!piped.stdout.includes('\x1b'));
    assert.deepEqual(
      json.stdout
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line).total),
      [1, 2],
    );
  });
});

describe('the live view', () => {
  it('keeps to the screen as it scrolls and is resized', () => {
    let frame = '';
    const write = (text: string) => (frame = text);
    const output = Object.assign(new EventEmitter(), { rows: 3, columns: 60, write });
    const keyboard = Object.assign(new EventEmitter(), { setRawMode() {}, pause() {} });
    const rows = () =>
      frame
        .split(/\p{Cc}\[\d+H/u)
        .slice(1)
        .map(stripVTControlCharacters);
    const view = new LiveView(output as never, keyboard as never, () => undefined);
    try {
      view.show('1\n2\n3\n4\n');
      assert.deepEqual(rows(), ['1', '2', 'Lines 1-2 of 4. ↑ ↓ scroll. Watching; q ends it.']);
      keyboard.emit('keypress', '', { name: 'end' });
      assert.deepEqual(rows().slice(0, 2), ['3', '4']);
      Object.assign(output, { rows: 6 }).emit('resize');
      assert.deepEqual(rows(), ['1', '2', '3', '4', '', 'Watching; q ends it.']);
    } finally {
      view.close();
    }
  });
});
