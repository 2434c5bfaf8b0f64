import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { commandWords } from '../../src/platform/command-line';
import { FileLock } from '../../src/platform/lock';
import { runProcess } from '../../src/platform/process';
import { decodeText, printable } from '../../src/platform/text';
import { FakeClock } from '../support/fake-clock';
import { scratchFolder } from '../support/scratch';

const node = (script: string, more = {}) => ({
  command: process.execPath,
  args: ['-e', script],
  cwd: '.',
  timeoutMs: 60_000,
  ...more,
});

describe('the process runner', () => {
  it('passes input, and reports output and exit status', async () => {
    const result = await runProcess(
      node('process.stdin.pipe(process.stdout); process.exitCode = 3', { input: 'é' }),
    );
    assert.deepEqual([result.exitCode, result.stdout.toString(), result.stopped], [3, 'é', undefined]);
  });

  it('stops a process at its deadline', async () => {
    const clock = new FakeClock();
    const running = runProcess(node('setInterval(() => {}, 1000)'), clock);
    await clock.advance(60_000);
    assert.equal((await running).stopped, 'timeout');
  });

  it('keeps no more output than allowed', async () => {
    const result = await runProcess(
      node('setInterval(() => console.log("x".repeat(999)))', { maxOutputBytes: 10 }),
    );
    assert.deepEqual([result.stopped, result.stdout.length], ['overflow', 10]);
  });

  it('rejects a command that does not exist', async () => {
    await assert.rejects(runProcess({ ...node(''), command: 'no-such-command' }), { code: 'ENOENT' });
  });
});

describe('a file lock', () => {
  it('lets one holder in at a time, and is released after a failure', async () => {
    const path = join(scratchFolder(), 'a.lock');
    const trace = [];
    const visit = () =>
      new FileLock(path).hold(async () => {
        trace.push('in');
        await sleep(2);
        trace.push('out');
        throw new Error('failed inside');
      });
    await Promise.allSettled([visit(), visit(), visit()]);
    assert.equal(trace.join(), 'in,out,in,out,in,out');
  });

  it('is never taken from a living holder', async () => {
    const lock = new FileLock(join(scratchFolder(), 'a.lock'));
    await lock.hold(async () => {
      assert.equal(await lock.removeIfDead(), false);
      await assert.rejects(lock.hold(assert.fail, { patienceMs: 20 }), {
        code: 'state-locked',
        message: /still running/,
      });
    });
  });
});

describe('text', () => {
  const holds = (property) => fc.assert(property, { seed: 1 });

  it('reads the same however it was saved', () => {
    holds(
      fc.property(fc.array(fc.string({ unit: 'grapheme' })), (lines) => {
        const saved = `\ufeff${lines.join('\r\n')}`;
        const forms = [
          Buffer.from(saved),
          Buffer.from(saved, 'utf16le'),
          Buffer.from(saved, 'utf16le').swap16(),
        ];
        return forms.every((bytes) => decodeText(bytes) === lines.join('\n'));
      }),
    );
  });

  it('is printed without escape codes', () => {
    assert.equal(printable('\x1b[31mred\x1b[0m\r\x07\x9b2J\ttab\n'), 'red\ttab\n');
  });

  it('is split into the words of a command', () => {
    assert.deepEqual(commandWords(`node "C:\\Program Files\\dsh.js" --x='a b'`), [
      'node',
      'C:\\Program Files\\dsh.js',
      '--x=a b',
    ]);
    assert.equal(commandWords(' '), undefined);
  });
});
