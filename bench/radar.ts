import assert from 'node:assert/strict';
import { radarOnMovingBase } from '../test/support/branches';
import { tower } from '../test/support/cli';
import { createRepository, Folder } from '../test/support/repository';
import { TowerFixture } from '../test/support/tower';
import { BenchFixture } from './fixture';
import { ms, paired, type Row, timed } from './measure';

const PACKAGES = 1000;

function lockfile(added: number[] = []) {
  const entry = (name: string) =>
    `  "node_modules/${name}": {\n    "version": "1.0.0",\n    "integrity": "sha512-${name.repeat(8)}"\n  },\n`;
  const entries = Array.from({ length: PACKAGES }, (_, index) => entry(`package-${index}`));
  // Missions go to 10 places in turn, so each conflicts with a tenth of the others.
  for (const number of added) entries[(number % 10) * (PACKAGES / 10)] += entry(`added-${number}`);
  return `{\n${entries.join('')}}\n`;
}

/** The radar alone, in this process. No two missions have the same start, so every pair has a range of its own. */
async function movingBase(): Promise<Row> {
  const ask = radarOnMovingBase(
    await TowerFixture.create(),
    Array.from({ length: 200 }, (_, number) => ({
      base: { 'package-lock.json': lockfile(), 'notes.txt': `${number}\n` },
      mission: { 'package-lock.json': lockfile([number]) },
    })),
  );
  const call = async () => {
    const start = performance.now();
    const { conflicts, processes } = await ask(20);
    const time = ms(performance.now() - start);
    assert.deepEqual(
      [...conflicts.values()].map(({ length }) => length),
      Array(20).fill(19),
    );
    return { processes, time };
  };
  const [first, next] = [await call(), await call()];
  return {
    what: 'git processes of the radar for 20 of 200 missions, where the base moved after each',
    measured: `${first.processes} (${first.time}), then ${next.processes} (${next.time})`,
    target: 'at most 50, then 1',
    met: first.processes <= 50 && next.processes <= 1,
  };
}

/** Each run is a new process with no host, so it remembers nothing. The base moves after every tenth mission. */
export async function radar() {
  const side = async (count: number) => {
    const source = createRepository({ 'package-lock.json': lockfile() });
    const fixture = await BenchFixture.on(BenchFixture.clone(source.path));
    for (let number = 0; number < count; number++) {
      if (number % 10 === 0) fixture.repo.commit({ 'notes.txt': `${number}\n` });
      const { id, scope } = await fixture.plan();
      const { worktree } = await fixture.call('spawn', { id, runtime: 'manual' });
      new Folder(worktree.path).commit({ 'package-lock.json': lockfile([number]), [`${scope}/a.txt`]: id });
    }
    await fixture.stop();
    return (limit: number) => () =>
      timed(async () => {
        const { missions } = (await tower(fixture.repo.path, ['status', '--json', `--limit=${limit}`])).json;
        assert.equal(missions.length, Math.min(limit, count));
        for (const { conflicts } of missions) assert.equal(conflicts.length, count / 10 - 1);
      });
  };
  const [many, few] = [await side(200), await side(20)];
  const what = 'status with 200 missions that touch one lockfile, against 20';
  return [
    await paired(what, 12, 7, many(20), few(20)),
    await paired(`${what}, with \`--limit 100\``, 12, 7, many(100), few(100)),
    await movingBase(),
  ];
}
