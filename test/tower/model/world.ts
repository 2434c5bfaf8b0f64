import { isDeepStrictEqual } from 'node:util';
import type { Caller } from '../../../src/tower/model/callers';
import type { Success } from '../../support/operation-types';
import { Folder } from '../../support/repository';
import type { TowerFixture } from '../../support/tower';
import { Base, BASES, CHECKED_OUT } from './base';
import { type Branches, BranchReader } from './branches';
import type { Dice } from './dice';
import { type Files, History } from './history';
import { rollSettings, type Settings } from './settings';
import { User } from './user';

export type Mission = Success<'status'>['missions'][number];

/** What the test itself knows of a mission, from the steps that it took. */
export interface Account {
  base: string;
  /** The dependencies that it was given, as opposed to those that came from overlap. */
  needs: string[];
  /** The edits that were made for it, as `editsIn` gives them. */
  edits: Set<string>;
  /** The last commit of its branch that passed `check`. */
  checked?: string;
  /** The dropped commit on which its branch stood when `diff` last showed its work. */
  shownFrom?: string;
  /** The work that was reviewed, if the latest review passed. */
  approved?: Files;
  /** The codes with which `land` and `complete` have refused it, until a step deals with them. */
  refusedFor: Set<string>;
}

/** Where a mission stands, as far as that decides which steps would move it on. */
export type Phase =
  | 'unstarted'
  | 'empty'
  | 'conflicted'
  | 'uncommitted'
  | 'committed'
  | 'unread'
  | 'blocked'
  | 'paused'
  | 'unreviewed'
  | 'waiting'
  | 'elsewhere'
  | 'ready'
  | 'stuck'
  | 'closed';

const HARD_TO_PUT_RIGHT = ['checks-failed', 'out-of-scope', 'base-dirty'];

export const isClosed = ({ status }: Mission) => status === 'merged' || status === 'abandoned';

export const withId = (missions: Mission[], id: string) => missions.find((mission) => mission.id === id);

/** One repository, and the test's own account of what has happened in it. */
export class World {
  readonly repo: Folder;
  readonly history: History;
  readonly reader: BranchReader;
  readonly user: User;
  readonly bases: Record<string, Base> = {};
  readonly accounts: Record<string, Account> = {};
  /** Every step so far, to show how a failure came about. */
  readonly trail: string[] = [];
  settings: Settings;
  lastLandedBy?: Settings['merge']['strategy'];
  /** As of the last operation. */
  missions: Mission[] = [];
  /** As of the last step. */
  branches: Branches;
  agents: Caller[] = [];
  private edits = 0;

  constructor(
    readonly fixture: TowerFixture,
    readonly dice: Dice,
  ) {
    this.repo = fixture.repo;
    this.history = new History(this.repo);
    this.user = new User(this.repo);
    for (const name of BASES) {
      if (name !== CHECKED_OUT) this.repo.git('branch', name);
      this.bases[name] = new Base(name, this.history, this.repo.head());
    }
    this.reader = new BranchReader(this.history);
    this.branches = this.reader.readAll();
    this.trail.push(`settings: ${this.configure(rollSettings(dice))}`);
  }

  get open() {
    return this.missions.filter((mission) => !isClosed(mission));
  }

  /** Returns the settings as the trail shows them. */
  configure(settings: Settings) {
    this.settings = settings;
    this.fixture.configure(settings);
    return JSON.stringify(settings, (key, value) => (key === 'commands' ? undefined : value));
  }

  agent({ id }: Mission, role: Caller['role']) {
    return this.agents.findLast((agent) => agent.missionId === id && agent.role === role);
  }

  baseOf({ id }: Mission) {
    return this.bases[this.accounts[id].base];
  }

  /** A line that no file has held before. */
  newLine() {
    return `edit ${++this.edits}\n`;
  }

  /** Undefined before it has started. */
  branchOf({ worktree }: Mission, branches = this.branches) {
    return worktree ? branches[worktree.branch] : undefined;
  }

  /** Whether its branch stands on a commit that the user has since dropped from its base. */
  standsOnDropped(mission: Mission, branch = this.branchOf(mission)) {
    return this.baseOf(mission).droppedCommits.has(branch?.footing);
  }

  /** Whether the base has changed one of the mission's files since its branch last took the base in. */
  conflictsWithBase(mission: Mission) {
    const branch = this.branchOf(mission);
    const sinceThen = branch ? this.history.change(branch.footing, this.baseOf(mission).tip) : {};
    return Object.keys(sinceThen).some((path) => path in branch.work);
  }

  /** The lines of `git status --porcelain`. */
  uncommittedIn({ worktree }: Pick<Mission, 'worktree'>) {
    const tree = new Folder(worktree.path);
    return tree.git('status', '--porcelain', '--no-renames', '--untracked-files').split('\n').filter(Boolean);
  }

  phaseOf(mission: Mission): Phase {
    const { id, status } = mission;
    const { base, approved, refusedFor } = this.accounts[id];
    if (isClosed(mission)) return 'closed';
    // Only now and then, so that a mission that was set aside may still be put right.
    if (HARD_TO_PUT_RIGHT.some((code) => refusedFor.has(code)) && this.dice.chance(40)) return 'stuck';
    if (!this.agent(mission, 'worker')) return 'unstarted';
    if (refusedFor.has('unread-messages')) return 'unread';
    if (status === 'blocked' || status === 'paused') return status;
    if (status !== 'active') {
      if (this.uncommittedIn(mission).length > 0) return 'uncommitted';
      if (refusedFor.has('deps-unmerged') && mission.deps.length > 0) return 'waiting';
      const isApproved = isDeepStrictEqual(approved, this.branchOf(mission).work);
      if (this.settings.review.requireReview && !isApproved) return 'unreviewed';
      return this.settings.merge.requireCheckout && base !== CHECKED_OUT ? 'elsewhere' : 'ready';
    }
    const uncommitted = this.uncommittedIn(mission);
    if (uncommitted.some(isConflict)) return 'conflicted';
    if (uncommitted.length > 0) return 'uncommitted';
    return Object.keys(this.branchOf(mission).work).length === 0 ? 'empty' : 'committed';
  }
}

export const isConflict = (statusLine: string) => /^(U.|.U|AA|DD)/.test(statusLine);
export const pathIn = (statusLine: string) => statusLine.slice(3);
