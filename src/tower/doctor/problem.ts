import type { Step } from '../../platform/remedy';

export interface Problem {
  code: string;
  detail: string;
  remedy: readonly Step[];
  missionId?: string;
}

/** A problem, and the repair for it where one loses nothing. The repair returns what it did, if anything. */
export type Diagnosis = Problem & { repair?: () => Promise<string | undefined> };
