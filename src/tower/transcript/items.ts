import type { ToolKind } from '../../agents/runtime';
import type { Text } from '../../platform/phrase';
import type { Edit } from './entries';

export type { Edit };

/**
 * What a person reads of a conversation. Outside text in it is printable, and its paths are relative to the
 * worktree. `Words` are Tower's own: phrases here, and strings once a front end has worded them.
 */
export type Item<Words = Text> = Passage | Notice<Words> | Letter<Words> | Call<Words>;

interface Placed {
  /** It stays the same as the conversation grows, and as earlier items are left out. */
  id: string;
  at: string;
}

/** Markdown. The last passage of a conversation may still grow. */
export interface Passage extends Placed {
  kind: 'prompt' | 'reasoning' | 'answer';
  text: string;
  /** It came from a request that failed, and the agent asked again. */
  isDropped?: boolean;
}

export interface Notice<Words = Text> extends Placed {
  kind: 'notice';
  text: Words;
  tone: 'info' | 'retry' | 'error';
}

/** A message to the agent, at the time when it was sent. */
export interface Letter<Words = Text> extends Placed {
  kind: 'message';
  from: Words;
  isFromPerson: boolean;
  /** Markdown. */
  text: string;
  /** Set until the agent has read it, and says what it waits for. */
  waiting?: Words;
}

/** A tool's call together with its result. */
export interface Call<Words = Text> extends Placed {
  kind: 'call';
  tool: ToolKind | 'tower' | 'other';
  /** A sentence for Tower's own calls. Otherwise a verb or the tool's name, which `subject` follows. */
  title: Words;
  /** The command, the pattern or the address. */
  subject?: string;
  /** The file that was read or edited. It is absolute only where it lies outside the worktree. */
  path?: string;
  /** An `unfinished` call got no result before its turn ended. */
  state: 'running' | 'done' | 'failed' | 'unfinished';
  /** The exit status, or else the state in a word where that needs saying. */
  status?: Words;
  exitCode?: number;
  /** The arguments that nothing above shows, one to a line. */
  input?: string;
  /** Markdown that it hands over, such as a report. */
  prose?: string;
  edits: Edit[];
  output: string;
  /** The few lines of the output that are worth showing unasked. */
  glimpse: string;
}
