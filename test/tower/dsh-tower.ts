import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Folder } from '../support/repository';
import { TowerFixture } from '../support/tower';

export const AT = Date.UTC(2026, 9, 20);

/** A real repository as the dsh-tower plugin leaves it. The records follow its format, and none is its own. */
export class DshTower {
  private constructor(readonly fixture: TowerFixture) {}

  static async create() {
    return new DshTower(await TowerFixture.create({ 'README.md': 'Hello\n', 'src/main.ts': 'main\n' }));
  }

  mission(id: string, fields = {}) {
    return {
      ...{
        id,
        title: `Work ${id}`,
        kind: 'build',
        status: 'planned',
        scope: ['src/**'],
        deps: [],
        tasks: [],
      },
      ...{ blockers: [], notes: [], context: null, owner: null, createdAt: AT, updatedAt: AT + 1000 },
      ...fields,
    };
  }

  /** A completed mission with a real branch and worktree, which has committed these files. */
  build(id: string, files: Record<string, string>, fields = {}) {
    const { repo } = this.fixture;
    const path = join(dirname(repo.path), '.dsh-tower-worktrees', '0123456789ab', `wt-${id}`);
    const worktree = { path, branch: `tower/${id.toLowerCase()}-work`, baseCommit: repo.head() };
    repo.git('worktree', 'add', '-b', worktree.branch, path);
    if (Object.keys(files).length > 0) new Folder(path).commit(files);
    const completionReport = { report: 'All done.', by: `w-${id}`, at: AT };
    return this.mission(id, { status: 'completed', owner: `w-${id}`, worktree, completionReport, ...fields });
  }

  /** A mission that was merged, and whose worktree and branch were then removed. */
  merged(id: string, files: Record<string, string>) {
    const { repo } = this.fixture;
    const mission = this.build(id, files);
    repo.git('merge', '--no-ff', '--message', `Merge ${id}`, mission.worktree.branch);
    repo.git('worktree', 'remove', mission.worktree.path);
    repo.git('branch', '--delete', mission.worktree.branch);
    return { ...mission, status: 'merged', mergedCommit: repo.head(), mergedAt: AT, worktreeRemovedAt: AT };
  }

  /** A clean review of the mission's tip. */
  review(seq: number, mission, fields = {}) {
    return {
      ...{ id: `R${seq}`, seq, missionId: mission.id, round: 1, reviewer: 'critic', at: AT },
      ...{ status: 'clean', mergeVerdict: 'merge', findings: 'none' },
      reviewedCommit: mission.mergedCommit ?? this.fixture.repo.git('rev-parse', mission.worktree.branch),
      ...fields,
    };
  }

  finding(seq: number, fields = {}) {
    return {
      ...{ id: `F${seq}`, seq, type: 'bug', title: 'Slow', summary: 'It is slow.', details: 'Timed.' },
      ...{ suggestedFix: 'Cache it.', location: null, severity: null, status: 'open', missionId: null },
      ...{ reportedBy: 'critic', at: AT, ...fields },
    };
  }

  save(state: object, others: Record<string, object> = {}) {
    const files = { 'state.json': { schemaVersion: 5, base: 'main', missions: [], ...state }, ...others };
    for (const [name, data] of Object.entries(files)) {
      this.fixture.stateDir.write({ [name]: JSON.stringify(data, null, 2) });
    }
  }

  /** A bit of everything, in version 5. M3 is completed and reviewed, and M1 is in the archive. */
  saveProject() {
    const old = this.merged('M1', { 'src/old.ts': 'old\n' });
    const ready = this.build(
      'M3',
      { 'src/login.ts': 'login\n' },
      { title: 'Fix the login form', deps: ['M1'] },
    );
    const begun = this.build('M4', {}, { title: 'Write the guide', status: 'active', scope: ['docs/*.md'] });
    this.save(
      {
        missions: [ready, begun],
        roster: [{ name: 'w-M4', state: 'active', agentId: 'a1' }],
        reviews: [this.review(2, ready)],
        findings: [this.finding(1)],
        messages: [{ id: 'msg-6', from: 'w-M4', to: 'tower', subject: 'Which tone?', body: '…', readBy: [] }],
        ...{
          mergeIntent: null,
          rebaseIntent: null,
          reviewSeq: 2,
          findingSeq: 1,
          messageSeq: 6,
          revision: 41,
        },
      },
      {
        'config.json': { review: { mode: 'required', maxRoundsPerReviewer: 3 }, archive: { afterDays: 7 } },
        ...archiveOf([{ mission: old, reviews: [this.review(1, old)], findings: [this.finding(5)] }]),
      },
    );
    this.fixture.stateDir.write({ 'activity.jsonl': `{"at":${AT},"event":"init"}\n` });
  }

  /** Every file under the state folder, or under a folder in it. */
  files(folder = '') {
    const root = join(this.fixture.stateDir.path, folder);
    const names = readdirSync(root, { recursive: true, encoding: 'utf8' });
    return Object.fromEntries(
      names
        .filter((name) => statSync(join(root, name)).isFile())
        .map((name) => [name, readFileSync(join(root, name), 'latin1')]),
    );
  }
}

export function archiveOf(entries) {
  const index = entries.map(({ mission: { id, status } }) => ({ id, status, archivedYear: 2026 }));
  return {
    'archive/index.json': { archiveVersion: 1, missions: index },
    'archive/2026.json': {
      archiveVersion: 1,
      missions: entries.map((each, at) => ({ ...index[at], ...each })),
    },
  };
}
