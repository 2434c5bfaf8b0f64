import { BASES } from './base';
import type { Files, History } from './history';

/** A branch at one moment. A base has only a tip, and no work. */
export interface Branch {
  tip: string;
  /** The commit of a base that it took in last: where it started, was rebased to, or merged from. */
  footing: string;
  /** What it changes from there. */
  work: Files;
  /** Its own, in the line of first parents, newest first. */
  commits: string[];
  /** Whether it has merged a base, which is how a conflict is resolved. */
  hasMerged: boolean;
}

/** By name. */
export type Branches = Record<string, Branch>;

/**
 * Tells a mission's work from its base. It sees every commit that either base is ever at, so it needs neither a
 * merge base nor the start that Tower records.
 */
export class BranchReader {
  private readonly everOfABase = new Set<string>();

  constructor(private readonly history: History) {}

  /** To be called after every step. */
  readAll(): Branches {
    const tips = this.history.tips();
    for (const commit of BASES.flatMap((name) => this.history.lineOf(tips[name]))) {
      this.everOfABase.add(commit);
    }
    return Object.fromEntries(Object.entries(tips).map(([name, tip]) => [name, this.read(tip)]));
  }

  read(tip: string): Branch {
    const { history } = this;
    const line = history.lineOf(tip);
    const commits = line.slice(
      0,
      line.findIndex((commit) => this.isOfABase(commit)),
    );
    const merged = commits.map((commit) => history.parentsOf(commit)[1]).find(Boolean);
    // A rewritten base is merged by way of a commit that has it as first parent.
    const footing = history.lineOf(merged ?? tip).find((commit) => this.isOfABase(commit));
    return { tip, footing, work: history.change(footing, tip), commits, hasMerged: !!merged };
  }

  /** Whether a commit is in a base's line of first parents, or once was. */
  isOfABase(commit: string) {
    return this.everOfABase.has(commit);
  }
}
