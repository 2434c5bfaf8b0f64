export interface Problem {
  code: string;
  detail: string;
  remedy: string;
  missionId?: string;
}

/** A problem, and the repair for it where one loses nothing. The repair returns what it did. */
export type Diagnosis = Problem & { repair?: () => Promise<string> };

export const FIX = 'Run `tower doctor --fix`.';
