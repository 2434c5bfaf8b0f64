import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import which from 'which';
import { cliPath } from '../test/support/cli';
import { Folder } from '../test/support/repository';
import { scratchFolder } from '../test/support/scratch';
import { BenchFixture, settle, shell } from './fixture';
import { paired, type Row, timed } from './measure';
import { INSTALL, onIdleDisk, untilSpareIsReady, withDependencies } from './spares';

// Both tools are run as a person runs them: one command in a shell. Tower's host is running.

/** It costs next to nothing, so that the row shows what the tools add to it. */
const CHECK = 'test -e bench';

const tower = (words: string) => `'${process.execPath}' '${cliPath()}' ${words}`;

/** A clone for worktrunk with these hooks, and a way to run `wt` there without the user's own settings. */
function forWorktrunk(source: string, hooks: string) {
  const repo = BenchFixture.clone(source);
  const home = new Folder(scratchFolder());
  home.write({ 'wt.toml': `worktree-path = "../{{ branch }}"\n${hooks}\n` });
  const wt = (words: string) => `WORKTRUNK_CONFIG_PATH='${home.path}/wt.toml' wt ${words} --yes`;
  let made = 0;
  const create = () => {
    const name = `work-${++made}`;
    shell(repo.path, wt(`switch --create ${name} --no-cd`));
    return new Folder(join(dirname(repo.path), name));
  };
  return { repo, wt, create };
}

export async function worktrunk(source: string): Promise<Row[]> {
  if (!which.sync('wt', { nothrow: true })) {
    return [{ what: 'against worktrunk', measured: 'left out: `wt` is not on the PATH', target: '' }];
  }
  const name = execFileSync('wt', ['--version'], { encoding: 'utf8' })
    .trim()
    .replace(/^wt v?/, 'worktrunk ');
  return [...(await creating(withDependencies(source), name)), await merging(source, name)];
}

/** Worktrunk's quickest way to a worktree with dependencies is to copy those of the checkout. */
async function creating(source: string, name: string) {
  const theirs = forWorktrunk(source, 'pre-start = "wt step copy-ignored"');
  const spared = await BenchFixture.on(BenchFixture.clone(source), {
    worktrees: { spares: 1, setup: [INSTALL] },
  });
  const copying = await BenchFixture.on(BenchFixture.clone(source), {
    worktrees: { copy: ['node_modules'] },
  });
  for (const { repo } of [theirs, copying]) shell(repo.path, INSTALL);

  const byWorktrunk = async () => {
    let tree;
    const time = await onIdleDisk(() => (tree = theirs.create()));
    assert.ok(tree.has('node_modules/typescript'));
    return time;
  };
  const byTower = (fixture: BenchFixture) => async () => {
    const { id } = await fixture.plan();
    if (fixture === spared) await untilSpareIsReady(fixture);
    const time = await onIdleDisk(() => shell(fixture.repo.path, tower(`spawn ${id} --runtime manual`)));
    if (fixture === spared) await untilSpareIsReady(fixture);
    const { missions } = await fixture.call('status', { missionId: id });
    assert.ok(new Folder(missions[0].worktree.path).has('node_modules/typescript'));
    return time;
  };
  return [
    await paired(
      `create with dependencies, from a spare, against ${name}`,
      1,
      5,
      byTower(spared),
      byWorktrunk,
    ),
    await paired(
      `create with dependencies, both copying them, against ${name}`,
      1,
      5,
      byTower(copying),
      byWorktrunk,
    ),
  ];
}

/** The base has moved since each branch began. Both tools make a merge commit, and keep the worktree. */
async function merging(source: string, name: string) {
  const ours = await BenchFixture.on(BenchFixture.clone(source), { checks: { commands: [CHECK] } });
  const theirs = forWorktrunk(source, `pre-merge = "${CHECK}"`);
  let round = 0;
  const merge = async (repo: Folder, tree: Folder, command: string, cwd: Folder) => {
    const moved = repo.commit({ [`moved/${++round}.txt`]: 'moved' });
    await settle(repo, tree);
    const time = await timed(() => shell(cwd.path, command));
    assert.equal(repo.git('rev-list', '--count', '--merges', `${moved}..`), '1');
    return time;
  };
  const byTower = async () => {
    const { id, tree } = await ours.completed();
    return merge(ours.repo, tree, tower(`land ${id}`), ours.repo);
  };
  const byWorktrunk = () => {
    const tree = theirs.create();
    tree.commit(Object.fromEntries(['a', 'b', 'c'].map((file) => [`bench/${round}/${file}.txt`, file])));
    return merge(theirs.repo, tree, theirs.wt('merge --no-squash --no-ff --no-remove'), tree);
  };
  return paired(`merge with a check, against ${name}`, 1, 9, byTower, byWorktrunk);
}
