import assert from 'node:assert/strict';
import { createRepository, Folder } from '../test/support/repository';
import { BenchFixture } from './fixture';
import { paired, timed } from './measure';

const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, i) => make(i));

/** Missions that do not overlap, with 30 globs each, of three shapes. */
function drafts(count: number, name: string) {
  const globs = (id: string) => [`src/${id}-*.ts`, `lib/*-${id}.js`, `packages/*/src/${id}`];
  return times(count, (i) => ({ title: 'Work', scope: times(10, (j) => globs(`${name}${i}x${j}`)).flat() }));
}

export async function planning(source: string) {
  const beside = async (count: number) => {
    const fixture = await BenchFixture.on(BenchFixture.clone(source));
    const { warnings } = await fixture.call('plan', { missions: drafts(count, 'old') });
    assert.doesNotMatch(warnings.join(), /overlap/);
    return (added: number) => () =>
      timed(() => fixture.call('plan', { missions: drafts(added, 'new'), dryRun: true }));
  };
  const [few, many] = [await beside(50), await beside(500)];
  return [
    await paired('plan 500 missions of 30 globs, against 50', 15, 5, few(500), few(50)),
    await paired('plan one mission beside 500, against beside 50', 12, 9, many(1), few(1)),
  ];
}

export async function largeCommit() {
  const fixture = await BenchFixture.on(BenchFixture.clone(createRepository().path));
  const plain = BenchFixture.clone(fixture.repo.path);
  const { missions } = await fixture.call('plan', { missions: [{ title: 'Work', scope: ['src'] }] });
  const { worktree, token } = await fixture.call('spawn', { missionId: missions[0].id, runtime: 'manual' });
  const tree = new Folder(worktree.path);
  let round = 0;
  const side = (folder: Folder, commit: () => unknown) => async () => {
    const name = `src/round${round++}`;
    folder.write(Object.fromEntries(times(20_000, (i) => [`${name}/d${i % 200}/f${i}`, 'x'])));
    return timed(commit);
  };
  return [
    await paired(
      'commit 20,000 new files, against `git add` and `git commit`',
      3,
      3,
      side(tree, () => fixture.call('commit', { message: 'Work' }, token)),
      side(plain, () => [plain.git('add', '--all'), plain.git('commit', '--quiet', '--message', 'Work')]),
      false,
    ),
  ];
}
