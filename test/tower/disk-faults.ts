import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { CodedError } from '../../src/platform/errors';
import { DISK_ERRORS, type Fault, withFault } from '../support/failing-disk';
import { sweep, SWEPT } from '../support/sweep';
import { TowerFixture } from '../support/tower';
import { Dice } from './model/dice';

const SEED = Number(process.env.TOWER_FAULT_SEED ?? 1);
/** Otherwise each step fails in one of these ways, which the seed chooses. */
const TRIES_EVERY_WAY = process.env.TOWER_FAULTS === 'all';
const WAYS = Object.keys(DISK_ERRORS).flatMap((code) => [{ code }, { code, lasts: true }]) as Omit<
  Fault,
  'at'
>[];

const QUERY =
  /^spawn .*git (config|diff-tree|for-each-ref|ls-files|ls-tree|merge-base|rev-list|rev-parse|status)\b/;

export interface Job {
  /** Texts that exist nowhere but in someone's work. */
  work: string[];
  run(fixture: TowerFixture): Promise<unknown>;
  /** Does whatever is left of the job, and asserts its result. */
  finish(fixture: TowerFixture): Promise<void>;
}

/** Fails a sweep of a job's writes, renames and spawns, one at a time. No work may be lost, and the job must be able to end. */
export function survivesEveryFault(name: string, prepare: (fixture: TowerFixture) => Promise<Job>) {
  it(`${name} loses nothing and can be finished, with a fault at ${SWEPT}`, async function () {
    this.timeout(TRIES_EVERY_WAY ? 0 : 900_000);
    const first = await TowerFixture.create({
      'src/a.txt': 'a\n',
      'src/b.txt': 'b\n',
      '.gitignore': 'out\n',
    });
    const job = await prepare(first);
    const home = dirname(first.repo.path);
    execFileSync('cp', ['-a', home, `${home}-saved`]);
    const attempt = async (fault: Fault) => {
      execFileSync('sh', ['-c', 'rm -rf "$0" && cp -a "$0-saved" "$0"', home]);
      const fixture = await TowerFixture.on(first.repo);
      return { fixture, ...(await withFault(fault, () => job.run(fixture))) };
    };

    // The first run loads code, which the loader may write to its cache.
    await attempt({ at: 0, code: 'ENOSPC' });
    const { steps } = await attempt({ at: 0, code: 'ENOSPC' });
    assert.ok(steps.length > 20, `only ${steps.length} steps were seen`);
    const dice = new Dice(SEED);
    const trials = stepsToFail(steps, dice).map((at) => ({
      at,
      ways: TRIES_EVERY_WAY ? WAYS : [dice.pick(WAYS)],
    }));
    const failures: string[] = [];
    for (const { at, ways } of sweep(trials)) {
      for (const way of ways) {
        const { fixture, steps: taken, outcome } = await attempt({ at, ...way });
        try {
          if (outcome.status === 'rejected') assert.ok(outcome.reason instanceof CodedError, outcome.reason);
          assertNothingLost(fixture, job.work);
          const canDelete = !taken[at - 1]?.endsWith('.lock') && (way.code === 'ENOSPC' || !way.lasts);
          if (canDelete) assertNoLocks(fixture);
          const { problems } = await fixture.must('doctor', { fix: true });
          assert.deepEqual(
            problems.map(({ detail }) => detail),
            [],
          );
          await job.finish(fixture);
          assertNothingLost(fixture, job.work);
          assertNoLocks(fixture);
        } catch (error) {
          failures.push(`${JSON.stringify(way)} at step ${at}, ${taken[at - 1]}: ${error.message}`);
        }
        await fixture.tower.dispose();
      }
    }
    assert.deepEqual(failures, [], `seed ${SEED}`);
    rmSync(`${home}-saved`, { recursive: true });
  });
}

/** A lock is written again for each child process, and the reserve has many files. Only the first of each is failed. */
function isRepeat(step: string, index: number, steps: string[]) {
  return (/\.lock\.\S*tmp$/.test(step) && steps.indexOf(step) < index) || /reserve.(?!1$)\d+$/.test(step);
}

/** Neighbouring steps of one kind find the disk in the same state: the parts of one atomic write, or git's queries. */
function kindOf(step: string) {
  if (QUERY.test(step)) return 'query';
  return /^(?:open|writeFile|rename) (.*\.json\..*\.tmp)$/.exec(step)?.[1];
}

/** Of each row of such steps, the dice choose one. */
function stepsToFail(steps: string[], dice: Dice) {
  if (TRIES_EVERY_WAY) return steps.map((_, index) => index + 1);
  const rows: { kind?: string; numbers: number[] }[] = [];
  for (const [index, step] of steps.entries()) {
    if (isRepeat(step, index, steps)) continue;
    const [kind, last] = [kindOf(step), rows.at(-1)];
    if (kind !== undefined && kind === last?.kind) last.numbers.push(index + 1);
    else rows.push({ kind, numbers: [index + 1] });
  }
  return rows.map(({ numbers }) => dice.pick(numbers));
}

function assertNothingLost({ repo }: TowerFixture, work: string[]) {
  const inRefs = repo.git('log', '--all', '-m', '--patch', '--format=');
  const onDisk = spawnSync('grep', ['-rh', '--exclude-dir=.git', '', dirname(repo.path)], {
    encoding: 'utf8',
  }).stdout;
  assert.deepEqual(
    work.filter((text) => !inRefs.includes(text) && !onDisk.includes(text)),
    [],
    'work was lost',
  );
}

function assertNoLocks({ stateDir }: TowerFixture) {
  const names = readdirSync(stateDir.path, { recursive: true, encoding: 'utf8' });
  assert.deepEqual(
    names.filter((name) => name.endsWith('.lock')),
    [],
  );
}
