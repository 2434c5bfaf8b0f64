import type { Phrase, Text } from '../../platform/phrase';
import type { Step } from '../../platform/remedy';
import type { Config } from '../config/schema';
import type { Mission } from '../model/records';
import { goesByPullRequest } from '../rules/lifecycle';
import type { Facts } from './facts';

/** The moments at which gates are judged. */
export type Stage = 'completion' | 'checks' | 'rebase' | 'push' | 'merge';

/** What is wrong, and what to do about it. */
export interface Objection {
  detail: Text;
  remedy: Step[];
  files?: string[];
}

/** All that Tower and the editor know about one blocker code. */
export interface BlockerTraits {
  /** For the reference. */
  meaning: string;
  /** The editor's few words for it. */
  title: Phrase;
  /** The detail says something that the title does not, so the editor shows both. */
  showsDetail?: boolean;
  /** What the editor offers to open for it. */
  evidence?: 'changes' | 'check-log' | 'setup-log' | 'log' | 'checkout' | 'worktree' | 'diagnosis';
  /** When a person should hear of it. By default, once the mission is completed. */
  matters?: 'always' | 'once-started' | 'while-planned' | 'never';
  /** `broken` needs a person even while agents work. `waiting` ends by itself. */
  severity?: 'broken' | 'waiting';
  /** Landing goes on in spite of it: it removes the cause, or tries the failed step once more. */
  landing?: 'fixes' | 'retries';
  /**
   * What its worker learns if it stops a landing. `sent-back` also makes the mission active again.
   * `spared` says that the checks beside it failed through no fault of the worker's.
   */
  workerIs?: 'told' | 'sent-back' | 'spared';
}

/** A mission as it is stored, or as a result shows it. */
type Subject = Pick<Mission, 'kind' | 'deps' | 'attempts'> & { pullRequest?: object; siblings?: string[] };

export interface Gate<F = Facts> extends BlockerTraits {
  /** Its line in the editor's checklist once it passes. Gates with the same words share a line. */
  passed: Phrase;
  guards: readonly Stage[];
  /** By default it applies to every mission. */
  applies?: (mission: Subject, config: Config) => boolean;
  /** Without a branch it has nothing to judge, so the checklist does not call it passed. */
  needsBranch?: boolean;
  judge: (facts: F, stage: Stage) => Objection | false | undefined;
}

export const BEFORE_LEAVING: readonly Stage[] = ['push', 'merge'];

export function isBuild({ kind }: Pick<Mission, 'kind'>): boolean {
  return kind === 'build';
}

export function isMergedHere(mission: Parameters<typeof goesByPullRequest>[0], config: Config): boolean {
  return isBuild(mission) && !goesByPullRequest(mission, config);
}
