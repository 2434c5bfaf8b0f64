import type { Check, ForgeKind, ForgeReview, MergeOrder } from '../../../src/forges/forge';

export interface ReviewOrder {
  /** The outsider may read the repository, and no more. */
  by: 'writer' | 'outsider';
  state: ForgeReview['state'];
  text?: string;
  comments?: { file: string; line: number; text: string }[];
}

export interface ListedPullRequest {
  number: number;
  state: 'open' | 'closed' | 'merged';
  title: string;
  body: string;
  base: string;
  branch: string;
  /** A commit. */
  head: string;
}

/** What other people, and CI, do on a forge. */
export interface TestForge {
  /** Git can push and fetch with it. It does not hold the token. */
  remoteUrl: string;
  config: { 'forge.kind': ForgeKind; 'forge.url': string };
  /** The variable that holds the token. Its account may write, and is no administrator. */
  env: Record<string, string>;
  token: string;
  setStatus(commit: string, name: string, state: Check['state'], description?: string): Promise<void>;
  review(number: number, review: ReviewOrder): Promise<void>;
  /** Answers the first line comment. */
  reply(number: number, by: ReviewOrder['by'], text: string): Promise<void>;
  merge(number: number, method: MergeOrder['method']): Promise<void>;
  close(number: number): Promise<void>;
  /** From then on nobody may push to the branch, and a merge into it needs a passed status named `ci`. */
  protect(branch: string): Promise<void>;
  /** Forks the repository for the token's account, and gives the fork's remote. */
  fork(): Promise<string>;
  /** Oldest first. */
  pullRequests(): Promise<ListedPullRequest[]>;
  stop(): Promise<void>;
}

export const STATUS_WORDS = { pending: 'pending', passed: 'success', failed: 'failure' } as const;
