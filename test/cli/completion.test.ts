import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { answerScript } from '../../src/cli/completion/scripts';
import { createProgram } from '../../src/cli/program';
import { cliPath } from '../support/cli';
import { scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('shell completion', () => {
  let fixture: TowerFixture;
  before(async () => {
    fixture = await TowerFixture.create();
    await fixture.plan(['a'], { title: '$(touch ran)\t\x1b[2J `id`' });
    await fixture.abandon(await fixture.plan(['b']));
    await fixture.plan(['c']);
  });

  async function offered(line: string, folder = fixture.repo.path) {
    const words = ['-C', folder, ...line.split(' ')].map((word) => `:${word}`);
    return (await answerScript(createProgram(), 'zsh', words))
      .replace(/\t.*/g, '')
      .trim()
      .split('\n')
      .join(' ');
  }

  it('offers commands, options, their values, and the missions that fit', async () => {
    const expected = {
      appr: 'approve',
      'help appr': 'approve',
      'config un': 'unset',
      'config get merge.strat': 'merge.strategy',
      'status --w': '--watch',
      'status --js': '--json',
      'status ': 'M1 M3 M2',
      'merge m': 'M1 M3',
      'merge -m text M1 ': 'M3',
      'undo ': 'M2',
      'new Title --after M1 ': 'M1 M3',
      'new Title --after M1 --surv': '--survey',
      'spawn M1 --agent=cl': '--agent=claude',
      'review M1 --status ': 'clean p1 p2',
      'plan ': ':files',
      'diff M1 ': ':files',
      'merge -m ': '',
      'completion --w': '',
    };
    for (const [line, words] of Object.entries(expected)) assert.equal(await offered(line), words, line);
    assert.equal(await offered('merge ', scratchFolder()), '');
  });

  it('works in bash, where a title stays text', () => {
    const script = `
      tower() { "$NODE" "$CLI" "$@"; }
      eval "$(tower completion bash)"
      try() { COMP_WORDS=(tower "$@"); COMP_CWORD=$#; _tower; echo "\${COMPREPLY[*]}"; }
      try land ''; try spawn --agent = cl`;
    const env = { ...process.env, NODE: process.execPath, CLI: cliPath() };
    const output = execFileSync('bash', ['-c', script], { cwd: fixture.repo.path, env, encoding: 'utf8' });
    assert.deepEqual([output, fixture.repo.has('ran')], ['M1 M3\nclaude\n', false]);
  });
});
