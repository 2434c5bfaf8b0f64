import type { Gate, MissionCard, PageAction, PageEvent, Target } from '../wire';

export type { PageEvent };

/** A cell of the table. Its text comes translated. */
export interface Verdict {
  state: Gate['state'];
  title: string;
  details: string[];
}

export interface Column extends MissionCard {
  /** Names the mission, and the commit that is shown, to a command. */
  target: Target;
  standing: string;
  actions: PageAction[];
  gates: Verdict[];
  checks?: Verdict;
  review?: Verdict;
  changes: string;
  time: string;
  report: string | null;
  /** It has a commit from which a diff can be made. */
  hasWork: boolean;
}

export interface ComparisonPage {
  target: Target;
  /** The title that all of the missions have, if they do. */
  title?: string;
  /** What to know before choosing. It may be empty. */
  note: string;
  columns: Column[];
}

export interface ComparisonApi {
  comparison(): ComparisonPage;
  run(params: { name: string; target: Target }): void;
  diff(target: Target): void;
}
