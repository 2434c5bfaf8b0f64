import type { Activity, Mission, MissionStatus, Review } from '../../tower/model/records';
import type { Call, Edit, Item } from '../../tower/transcript/items';
import type { Target } from '../ui/target';

export type { Edit, MissionStatus, Target };

/** A command of the editor's, by its name after `tower.`. */
export interface PageAction {
  name: string;
  title: string;
  icon?: string;
}

/** What both pages say of a mission at a glance. Texts from the editor come translated. */
export interface MissionCard {
  id: string;
  title: string;
  status: MissionStatus;
  statusName: string;
  headline: string;
  /** Its pull request or its push in brief, unless the headline says that. */
  remote: string;
  needsYou: boolean;
  /** Tasks done and lines changed. */
  figures: string;
  /** Its agents' tokens and cost, and their presets and models. Each may be empty. */
  spent: string;
  spentInBrief: string;
  crew: string;
  deps: string[];
  /** Those of `deps` that are still open. */
  awaited: string[];
  conflicts: { with: string; files: string[] }[];
}

export interface Gate {
  /** `waiting` fails too, but only because the work is not finished. */
  state: 'passed' | 'waiting' | 'failed';
  title: string;
  details: string[];
  actions: PageAction[];
}

export interface PageAgent {
  name: string;
  description: string;
  state: 'at-work' | 'resting' | 'manual' | 'retired';
  attention?: string;
}

export interface PageFile {
  path: string;
  /** Its path, and the one that it has left by a rename that is not committed. */
  names: string[];
  /** Such as "binary", and its line counts. Each may be empty. */
  note: string;
  lines: string;
  uncommitted: boolean;
}

export interface PageReview extends Review {
  /** The branch has changed since. */
  isOutdated: boolean;
}

export interface PagePullRequest {
  title: string;
  note: string;
  /** Its checks and reviews. `check` is the name by which one with a page is opened. */
  responses: { icon: string; name: string; verdict: string; commit: string; check?: string }[];
}

export interface MissionPage
  extends MissionCard, Pick<Mission, 'kind' | 'scope' | 'tasks' | 'context' | 'report' | 'notes'> {
  target: Target;
  /** The tip that the page shows of a completed mission. It goes with each command. */
  tips: Target['tips'];
  scopeRequest: Target['scopeRequest'];
  branch?: string;
  /** Where it lands, in words, unless that is the repository's base. */
  base?: string;
  /** The likeliest next steps, the first of them foremost. */
  actions: PageAction[];
  /** The names of all that can be done to it now. */
  allowed: string[];
  /** What it asks of the person, apart from its gates. */
  requests: Gate[];
  gates: Gate[];
  pullRequest?: PagePullRequest;
  files: PageFile[];
  /** What a merge that is being resolved brings in. */
  incoming?: { base: string; files: string[] };
  reviews: PageReview[];
  agents: PageAgent[];
  /** The agent whose transcript is shown. */
  agent?: string;
  /** What was typed to that agent and not sent. */
  unsent: string;
  history: Activity[];
}

export type PageItem = Item<string>;
export type PageCall = Call<string>;

export interface Output {
  agent?: string;
  /** The latest items of its conversation. */
  items: PageItem[];
  hasEarlier: boolean;
  logs: { setup?: string; checks?: string };
}

/** A request that acts names its target, since the panel may have turned to another mission meanwhile. */
export interface MissionApi {
  mission(): MissionPage;
  output(params: { entries: number }): Output;
  run(params: { name: string; target: Target }): void;
  more(target: Target): void;
  openFile(params: { target: Target; path: string; line?: number }): void;
  keepUnsent(params: { target: Target; text: string }): void;
  send(params: { target: Target; text: string; interrupt: boolean }): void;
}

export interface Board {
  target: Target;
  name: string;
  missions: MissionCard[];
  /** Closed missions that are too old to be listed. */
  older: number;
}

export interface BoardApi {
  board(): Board;
  run(params: { name: string; target: Target }): void;
}

/** Tells a page what to ask for again, or that what it shows is of another mission by now. */
export type PageEvent = 'state' | 'output' | 'turned';
