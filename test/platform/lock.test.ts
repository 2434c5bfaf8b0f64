import assert from 'node:assert/strict';
import { type ChildProcess, spawn } from 'node:child_process';
import fs from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { mock } from 'node:test';
import { FileLock } from '../../src/platform/lock';
import { askStart, startOfChild, stillRuns, thisProcess } from '../../src/platform/process-identity';
import { TREE_MARK } from '../../src/platform/process-tree';
import { FakeClock } from '../support/fake-clock';
import { eventually, scratchFolder } from '../support/scratch';

const HOUR_MS = 3_600_000;
const newLock = (clock?: FakeClock) => new FileLock(join(scratchFolder(), 'a.lock'), clock);
const stateOf = async (lock: FileLock) => (await lock.status())?.state;
const failure = (code: string) => () => {
  throw Object.assign(new Error(code), { code });
};

function written(holder: object | string, ageMs = 0) {
  const lock = newLock();
  const at = new Date(Date.now() - ageMs);
  const text =
    typeof holder === 'string' ? holder : JSON.stringify({ host: hostname(), token: 't', at, ...holder });
  fs.writeFileSync(lock.path, text);
  fs.utimesSync(lock.path, at, at);
  return lock;
}

describe('the holder of a lock', () => {
  let sleeper: ChildProcess;
  let pid: number;
  before(() => {
    sleeper = spawn('sleep', ['600'], { env: { ...process.env, [TREE_MARK]: 'mark' } });
    pid = Number(sleeper.pid);
  });
  after(() => sleeper.kill());

  it('is gone once its id belongs to another process, or to another boot', () => {
    const earlierBoot = thisProcess().started?.replace(/^\w/, 'x');
    assert.deepEqual(
      [
        stillRuns({ pid, host: hostname(), started: startOfChild(pid) }),
        stillRuns({ ...thisProcess(), pid }),
        stillRuns({ ...thisProcess(), started: earlierBoot }),
      ],
      [true, false, false],
    );
  });

  it('is alive however the clock has jumped', async () => {
    for (const ageMs of [1000 * HOUR_MS, -1000 * HOUR_MS]) {
      assert.equal(await stateOf(written(thisProcess(), ageMs)), 'held');
      assert.equal(await written({ pid: process.pid }, ageMs).removeIfDead(), false);
    }
  });

  it('is judged by its age and kind where an early release wrote only its id', async () => {
    const locks = [
      written({ pid }),
      written({ pid }, HOUR_MS),
      written({ pid: process.pid }, 1000 * HOUR_MS),
    ];
    assert.deepEqual(await Promise.all(locks.map(stateOf)), ['held', 'dead', 'doubtful']);
  });

  it('lives on in its child, but not in a stranger with the id of that child', async () => {
    const children = [
      { pid, mark: 'other', started: startOfChild(pid) },
      { pid, mark: 'mark' },
      { pid, mark: 'mark', started: thisProcess().started },
      { pid, mark: 'other' },
    ];
    const states = children.map((child) => stateOf(written({ pid: 2 ** 22 + 1, child }, HOUR_MS)));
    assert.deepEqual(await Promise.all(states), ['orphaned', 'orphaned', 'dead', 'dead']);
  });

  it('has a start that `ps` can tell, as on macOS', () => {
    assert.deepEqual([askStart(1) <= askStart(pid), askStart(2 ** 22 + 1)], [true, NaN]);
  });
});

describe('a lock that nobody took here', () => {
  it('does not block a copy of its folder, and stays held in the original and through a link', async () => {
    const lock = newLock();
    const [copy, link] = [join(scratchFolder(), 'copy'), join(scratchFolder(), 'link')];
    await lock.hold(async () => {
      fs.cpSync(dirname(lock.path), copy, { recursive: true });
      fs.symlinkSync(dirname(lock.path), link);
      assert.equal(await new FileLock(join(copy, 'a.lock')).hold(() => 'done', { patienceMs: 0 }), 'done');
      assert.equal(await stateOf(new FileLock(join(link, 'a.lock'))), 'held');
    });
  });

  it("does not block a moved folder, and its holder leaves the next folder's lock alone", async () => {
    const lock = newLock();
    const moved = join(scratchFolder(), 'moved');
    const held = lock.tryAcquire();
    fs.renameSync(dirname(lock.path), moved);
    await new FileLock(lock.path).hold(async () => {
      const before = fs.readFileSync(lock.path, 'utf8');
      held?.share({ pid: 1, mark: '' });
      held?.release();
      assert.equal(fs.readFileSync(lock.path, 'utf8'), before);
      await new FileLock(join(moved, 'a.lock')).hold(() => undefined, { patienceMs: 0 });
    });
  });

  it('can be removed where it is cut, from the future, a folder or a broken link', async () => {
    const [folder, link] = [newLock(), newLock()];
    fs.mkdirSync(folder.path);
    fs.symlinkSync('nowhere', link.path);
    for (const { path } of [folder, link]) fs.lutimesSync(path, 0, 0);
    const locks = [written('{"pid":1', HOUR_MS), written('', -HOUR_MS), folder, link];
    const repairs = locks.map(async (lock) => [
      await stateOf(lock),
      await lock.removeIfDead(),
      await stateOf(lock),
    ]);
    for (const repair of await Promise.all(repairs)) assert.deepEqual(repair, ['damaged', true, undefined]);
  });
});

describe('waiting for a lock', () => {
  for (const method of ['hold', 'holdInTurn'] as const) {
    it(`in ${method} names the holder after two seconds, and ends when cancelled`, async () => {
      const clock = new FakeClock();
      const lock = newLock(clock);
      const [cancel, said] = [new AbortController(), [] as string[]];
      await lock[method](async () => {
        const onProgress = (text: string, kind?: string) => kind && said.push(text);
        const options = { signal: cancel.signal, patienceMs: HOUR_MS, onProgress };
        const refused = assert.rejects(lock[method](assert.fail, options), { code: 'state-locked' });
        await clock.advance(1999);
        assert.equal(said.length, 0);
        await clock.advance(9000);
        assert.match(said.join('\n'), new RegExp(`^Waiting.*a.lock is held by process ${process.pid}.*$`));
        cancel.abort();
        await clock.advance(200);
        await refused;
      });
      assert.equal(clock.hasTimers, false);
    });
  }

  it('is neither cut short nor drawn out by a jump of the clock', async () => {
    for (const jumpMs of [HOUR_MS, -HOUR_MS]) {
      const steady = new FakeClock();
      let offset = 0;
      const lock = new FileLock(newLock().path, {
        now: () => steady.now() + offset,
        monotonic: () => steady.now(),
        after: (...timer) => steady.after(...timer),
      });
      await lock.hold(async () => {
        let hasEnded = false;
        lock.hold(assert.fail).catch(() => (hasEnded = true));
        await steady.advance(100);
        offset = jumpMs;
        await steady.advance(4000);
        assert.equal(hasEnded, false);
        await steady.advance(2000);
        assert.equal(hasEnded, true);
      });
    }
  });
});

describe('a lock on a failing disk', () => {
  afterEach(() => mock.restoreAll());

  it('leaves no file where its write fails', async () => {
    const lock = newLock();
    const held = lock.tryAcquire();
    mock.method(fs, 'renameSync', failure('ENOSPC'));
    held?.share({ pid: 1, mark: '' });
    held?.release();
    mock.method(fs, 'writeFileSync', failure('ENOSPC'));
    await assert.rejects(lock.hold(assert.fail), { code: 'ENOSPC' });
    assert.deepEqual(fs.readdirSync(dirname(lock.path)), []);
  });

  it("gives the work's result where its release fails, and goes once the disk works again", async () => {
    const lock = newLock();
    mock.method(fs, 'rmSync', failure('EROFS'));
    assert.equal(await lock.hold(() => 'done'), 'done');
    await assert.rejects(lock.hold(assert.fail), { code: 'EROFS' });
    mock.restoreAll();
    await eventually('the file to go', () => !fs.existsSync(lock.path));
  });

  it('tries again where Windows refuses for a moment, but not for ever', async () => {
    const lock = newLock();
    mock.method(fs, 'openSync', failure('EPERM'), { times: 3 });
    mock.method(fs, 'rmSync', failure('EBUSY'), { times: 3 });
    await lock.hold(() => undefined);
    assert.equal(fs.existsSync(lock.path), false);
    mock.method(fs, 'openSync', failure('EPERM'));
    await assert.rejects(lock.hold(assert.fail), { code: 'EPERM' });
  });
});
