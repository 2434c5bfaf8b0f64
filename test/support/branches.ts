import { execFileSync } from 'node:child_process';
import { Git } from '../../src/tower/git/git';
import { History } from '../../src/tower/git/history';
import { conflictsAmongOpen } from '../../src/tower/queries/radar';
import type { Folder } from './repository';
import type { TowerFixture } from './tower';

export type Files = Record<string, string>;

/** Makes a branch of each set of files with one git process, and returns their tips. */
export function importBranches(repo: Folder, branches: { name: string; parents: string[]; files: Files }[]) {
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const commits = branches.map(({ name, parents, files }) =>
    [
      `commit refs/heads/${name}\ncommitter T <t@example.invalid> 1700000000 +0000\n${data(name)}`,
      ...parents.map((parent, index) => `${index ? 'merge' : 'from'} refs/heads/${parent}\n`),
      'deleteall\n',
      ...Object.entries(files).map(([path, text]) => `M 644 inline ${path}\n${data(text)}`),
    ].join(''),
  );
  execFileSync('git', ['fast-import', '--quiet'], { cwd: repo.path, input: commits.join('') });
  return repo.git('rev-parse', ...branches.map(({ name }) => name)).split('\n');
}

/**
 * The radar on missions M0, M1 and so on, where the base moved after each. They are bare branches, since hundreds
 * of worktrees take minutes to make. Each call of the result asks about the newest missions, and counts git processes.
 */
export function radarOnMovingBase({ repo, project }: TowerFixture, steps: { base: Files; mission: Files }[]) {
  const commits = importBranches(
    repo,
    steps.flatMap(({ base, mission }, n) => [
      { name: `base-${n}`, parents: n ? [`base-${n - 1}`] : [], files: base },
      { name: `M${n}`, parents: [`base-${n}`], files: { ...base, ...mission } },
    ]),
  );
  const missions = steps.map((_, n) => ({
    id: `M${n}`,
    worktree: { branch: `M${n}`, baseCommit: commits[2 * n] },
  }));
  const ledger = {
    openMissions: missions,
    baseOf: () => `base-${steps.length - 1}`,
    branchesOf: () => ['*'],
  };
  let processes = 0;
  const git = new Git(repo.path, { onSpawn: () => processes++ });
  const counted = { ...project, git, history: new History(git) };
  return async (shown: number) => {
    processes = 0;
    const conflicts = await conflictsAmongOpen(counted, ledger as never, missions.slice(-shown) as never);
    return { conflicts, processes };
  };
}
