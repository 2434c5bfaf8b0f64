import { CodedError, type ErrorCode } from '../platform/errors';
import type { Step } from '../platform/remedy';

// The port onto the place where pull requests live. Tower knows this file, and nothing of HTTP.

export const FORGE_KINDS = ['github', 'gitea'] as const;
export type ForgeKind = (typeof FORGE_KINDS)[number];

/** What finds a forge, and signs in to it. */
export interface ForgeRequest {
  /** The address of the remote that holds the base, as git has it. */
  remoteUrl: string;
  /** Where the remote's address does not tell. Forgejo counts as `gitea`. */
  kind?: ForgeKind;
  /** The forge's web address, where that is not the remote's host. */
  url?: string;
  /** The caller's environment, which may hold a token. */
  environment: Record<string, string | undefined>;
  signal: AbortSignal;
}

/** Makes no request of its own, and loads a forge's code at its first call. */
export type OpenForge = (request: ForgeRequest) => Promise<Forge>;

/** The two ends of a pull request. */
export interface Branches {
  base: string;
  head: string;
  /** The address of the remote that holds `head`. It differs from the base's for a fork. */
  headRemoteUrl: string;
}

export interface Description {
  title: string;
  body: string;
}

export interface PullRequest extends Description {
  number: number;
  /** Its page. */
  url: string;
  state: 'open' | 'closed' | 'merged';
  /** The branch that it goes into. */
  base: string;
  /** The commit that it proposes. */
  head: string;
  mergedCommit?: string;
  /** Changes whenever the forge records a change to it. A check's result is not such a change. */
  revision: string;
}

export const CHECK_STATES = ['pending', 'passed', 'failed'] as const;

/** The result that counts under one name. */
export interface Check {
  /** Differs for each run. */
  id: string;
  name: string;
  state: (typeof CHECK_STATES)[number];
  summary: string;
  url?: string;
}

export const REVIEW_STATES = ['approved', 'changes-requested', 'commented'] as const;

export interface LineComment {
  id: string;
  file: string;
  line?: number;
  text: string;
}

/** One that was submitted, and has not been dismissed. All of its comments are by its author. */
export interface ForgeReview {
  id: string;
  author: string;
  /** Whether its author may push to the repository. */
  canWrite: boolean;
  state: (typeof REVIEW_STATES)[number];
  /** The commit that was reviewed. */
  commit: string;
  text: string;
  comments: LineComment[];
}

export interface MergeOrder {
  /** The forge must refuse if the pull request proposes another commit by then. */
  head: string;
  method: 'merge' | 'squash' | 'rebase';
}

/** One repository on a forge. Every method fails with a `ForgeError`. */
export interface Forge {
  /** How many requests this object has made, conditional ones included. */
  readonly requests: number;
  findOpen(branches: Branches): Promise<PullRequest | undefined>;
  /** Returns the open one if the forge says that there is one already. */
  create(branches: Branches, description: Description): Promise<PullRequest>;
  describe(number: number, description: Description): Promise<void>;
  read(number: number): Promise<PullRequest>;
  /**
   * Those of these pull requests whose revision is no longer the one given. While nothing happens on the
   * forge it takes one request, however many pull requests there are.
   */
  changedSince(revisions: ReadonlyMap<number, string>): Promise<PullRequest[]>;
  /** At most two requests for up to a page of checks. */
  checks(commit: string): Promise<Check[]>;
  /** The end of a check's log, where the forge itself keeps one. */
  checkLog(check: Check): Promise<string | undefined>;
  /** Oldest first. At most two requests while they have not changed and fit on a page. */
  reviews(number: number): Promise<ForgeReview[]>;
  merge(number: number, order: MergeOrder): Promise<void>;
}

/** Its text never holds a token. */
export class ForgeError extends CodedError {
  /** For a rate limit: how long the forge asks to be left alone. */
  readonly retryAfterMs?: number;

  constructor(
    code: Extract<ErrorCode, `forge-${string}`>,
    detail: string,
    { retryAfterMs, steps }: { retryAfterMs?: number; steps: readonly Step[] },
  ) {
    super(code, detail, { steps });
    this.retryAfterMs = retryAfterMs;
  }
}
