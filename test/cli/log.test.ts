import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Feed } from '../../src/cli/log/feed';
import { TextPrinter } from '../../src/cli/log/printer';
import { appendTo } from '../../src/tower/crew/passages';
import { TranscriptWriter } from '../../src/tower/crew/transcript';
import { missionFolder } from '../../src/tower/runtime/context';
import type { TranscriptEntry } from '../../src/tower/transcript/entries';
import { readable } from '../../src/tower/transcript/readable';
import type { NewEntry } from '../../src/tower/transcript/stored';
import { CliProcess, stopAll, tower } from '../support/cli';
import { eventually } from '../support/scratch';
import { TowerFixture } from '../support/tower';

const said = (text: string): NewEntry => ({ kind: 'text', text });
const started = (callId: string, command = callId): NewEntry => ({
  kind: 'tool-call',
  tool: 'bash',
  callId,
  text: JSON.stringify({ command }),
});
const ended = (callId: string, text: string, exitCode = 0): NewEntry => ({
  kind: 'tool-result',
  callId,
  text,
  exitCode,
});

describe('tower log', () => {
  afterEach(stopAll);

  it('prints the same whenever it looks, as text streams and parallel calls end in any order', () => {
    const speech = fc.array(fc.constantFrom('word', ' ', '\n', ' /work', '/M1/a.txt ', '好'), {
      maxLength: 6,
    });
    const calls = fc.shuffledSubarray([0, 1, 2]);
    const printed = (entries: NewEntry[], looksAt: (index: number) => boolean) => {
      let text = '';
      const printer = new TextPrinter({ write: (more: string) => (text += more) } as never, false);
      const [feed, stored] = [new Feed(true), [] as TranscriptEntry[]];
      const look = (isLast: boolean) => {
        const items = readable(stored, { worktree: '/work/M1', isAtWork: true });
        for (const news of feed.take([{ agent: 'a', isAtWork: true, items }], 0, isLast)) printer.print(news);
      };
      entries.forEach((entry, index) => {
        appendTo(stored, { at: new Date(index).toISOString(), ...entry });
        if (looksAt(index)) look(false);
      });
      look(true);
      return text;
    };
    fc.assert(
      fc.property(
        fc.array(fc.tuple(speech, calls), { maxLength: 4 }),
        fc.array(fc.boolean()),
        (steps, skips) => {
          const entries = steps.flatMap(([pieces, order], step) => [
            ...pieces.map(said),
            ...order.toSorted().map((call) => started(`c${step}${call}`)),
            ...order.map((call) => ended(`c${step}${call}`, `out${step}${call}`, call)),
          ]);
          assert.equal(
            printed(entries, (index) => !skips[index]),
            printed(entries, () => false),
          );
        },
      ),
      { seed: 1, numRuns: 150 },
    );
  });

  it('follows a mission from before its worker to its end, and reads it from the archive', async () => {
    const fixture = await TowerFixture.create({ 'src/a.txt': 'a' });
    const id = await fixture.plan(['src']);
    const follow = (...flags: string[]) => new CliProcess(fixture.repo.path, ['log', id, '-f', ...flags]);
    const [text, json, left] = [follow(), follow('--json'), follow()];
    const shows = (words: string) => eventually(words, () => text.stdout.includes(words));
    const write = async (agent: string, ...entries: NewEntry[]) => {
      const writer = new TranscriptWriter(fixture.project, id, agent);
      for (const entry of entries) writer.add(entry);
      await writer.flush();
    };
    await eventually('the wait', () => text.stderr.includes('No agent has worked on M1 yet'));
    left.child.stdout.destroy();

    const { name } = (await fixture.spawn(id)).worker;
    await write(name, said('First \x1b]0;title\x07try'));
    await shows('First try');
    await left.ended;
    assert.equal(left.code, 0);
    assert.doesNotMatch(left.stderr, /EPIPE|error/);

    const file = join(missionFolder(fixture.project, id), `transcript-${name}.jsonl`);
    renameSync(file, `${file}.1`);
    const output = `${'ok\n'.repeat(200)}not ok 7\n${'ok\n'.repeat(200)}\x1b[2Jend`;
    await write(name, { kind: 'notice', text: 'Retry', retry: { reason: 'overloaded' } });
    await write(name, said('Second try'), started('1', 'npm test'), ended('1', output, 1));
    await fixture.project.store.update('test', ({ state: { roster } }) =>
      roster.push({ ...roster[0], name: 'reviewer-m1', role: 'reviewer', tokenHash: undefined }),
    );
    await write('reviewer-m1', said('Looks wrong'));
    await shows('Looks wrong');
    await fixture.abandon(id);
    await fixture.must('teardown');
    await Promise.all([text.ended, json.ended]);

    const once = text.stdout.match(
      /First try|overloaded|Second try|\$ npm test|not ok 7|exit 1|reviewer-m1|Looks wrong/g,
    );
    assert.equal(
      once.join(),
      'First try,overloaded,Second try,$ npm test,not ok 7,exit 1,reviewer-m1,Looks wrong',
    );
    assert.deepEqual([text.code, text.stdout.includes('\x1b')], [0, false]);
    assert.match(text.stderr, /M1 is abandoned\.\n$/);
    const lines = json.stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    const calls = lines.filter(({ kind }) => kind === 'call');
    assert.deepEqual(
      calls.map(({ agent, subject, status }) => [agent, subject, status]),
      [[name, 'npm test', 'exit 1']],
    );

    const [reviewer, nobody] = await Promise.all(
      ['reviewer', 'nobody'].map((agent) => tower(fixture.repo.path, ['log', 'm1', '-f', '--agent', agent])),
    );
    assert.match(reviewer.stdout, /^── reviewer-m1 .*\nLooks wrong\n$/);
    assert.match(nobody.stderr, /no agent nobody.*worker-m1, reviewer-m1/);
  });
});
