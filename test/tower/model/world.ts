import fc from 'fast-check';
import type { Caller } from '../../../src/tower/model/callers';
import type { Success } from '../../support/operation-types';
import { Folder } from '../../support/repository';
import type { TowerFixture } from '../../support/tower';

export type Mission = Success<'status'>['missions'][number];

/** Where a mission stands, as far as that decides which steps would move it on. */
export type Phase =
  | 'unstarted'
  | 'empty'
  | 'uncommitted'
  | 'committed'
  | 'blocked'
  | 'paused'
  | 'unreviewed'
  | 'ready'
  | 'stuck'
  | 'closed';

export const isClosed = ({ status }: Mission) => status === 'merged' || status === 'abandoned';

/** The only source of chance, so that a seed repeats a run. */
export class Dice {
  private readonly numbers: Iterator<number>;

  constructor(seed: number) {
    [this.numbers] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed, numRuns: 1 });
  }

  pick<const T>(options: readonly T[]) {
    return options[this.numbers.next().value % options.length];
  }

  chance(percent: number) {
    return this.numbers.next().value % 100 < percent;
  }
}

/** One repository, and the test's own account of what has happened in it. */
export class World {
  readonly repo: Folder;
  /** As of the last operation. */
  missions: Mission[] = [];
  agents: Caller[] = [];
  /** The last commit of the base that is accounted for. */
  base: string;
  /** For each mission whose latest review passed, the change that was reviewed. */
  readonly approved = new Map<string, string>();
  /** The missions that a landing has set aside. */
  readonly setAside = new Set<string>();
  private edits = 0;

  constructor(
    readonly fixture: TowerFixture,
    readonly dice: Dice,
    readonly requireReview: boolean,
  ) {
    this.repo = fixture.repo;
    this.base = this.repo.head();
  }

  get open() {
    return this.missions.filter((mission) => !isClosed(mission));
  }

  agent({ id }: Mission, role: Caller['role']) {
    return this.agents.findLast((agent) => agent.missionId === id && agent.role === role);
  }

  /** A line that no file has held before. */
  newLine() {
    return `edit ${++this.edits}\n`;
  }

  /** What a branch changes, in a form that a clean rebase leaves alone. */
  changeOf(base: string, tip: string) {
    return this.repo
      .git('diff', '--no-renames', '--unified=0', `${base}...${tip}`)
      .replace(/^(index|@@).*/gm, '');
  }

  phaseOf(mission: Mission): Phase {
    const { id, status, worktree } = mission;
    if (isClosed(mission)) return 'closed';
    // Only now and then, so that a mission that was set aside may still be put right.
    if (this.setAside.has(id) && this.dice.chance(25)) return 'stuck';
    if (!this.agent(mission, 'worker')) return 'unstarted';
    if (status === 'blocked' || status === 'paused') return status;
    if (status !== 'active') return !this.requireReview || this.approved.has(id) ? 'ready' : 'unreviewed';
    if (new Folder(worktree.path).git('status', '--porcelain')) return 'uncommitted';
    return this.repo.git('rev-list', '--count', `main..${worktree.branch}`) === '0' ? 'empty' : 'committed';
  }
}
