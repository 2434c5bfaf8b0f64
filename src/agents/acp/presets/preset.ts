import { join } from 'node:path';
import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { isRecord } from '../../../platform/records';
import type { AgentId, ConversationRequest, Totals } from '../../runtime';

/** All that is particular to one agent. The rest of this folder knows only the protocol. */
export interface AcpPreset {
  /** As the only word of a command, this stands for `command`. */
  id: AgentId;
  name: string;
  command: string[];
  /** Its package on npm, by which a command line of the user's own is also recognised. */
  package: string;
  /** The command with which a person signs in. */
  signIn: string;
  /** The release that the tests run. */
  tested: string;
  /** A key in one of these variables counts only after ACP's `authenticate` with this method. */
  keyMethod?: { id: string; variables: string[] };
  reportsCost?: boolean;
  /** It sends the size of its context once for each request to the model, so the sizes add up to its use. */
  sendsOneSizePerRequest?: boolean;
  /** A session whose process dies forgets what it has spent since it was last closed. */
  storesTotalsAtClose?: boolean;
  /** Its figure for a turn includes the requests that broke off. */
  countsDroppedRequests?: boolean;
  setUp?(run: Run): Setup | Promise<Setup>;
  ownFiles?(env: NodeJS.ProcessEnv, home: string): OwnFiles;
  /** Names in a worktree from which it reads settings. Those can allow commands, or run them. */
  projectSettings?: string[];
  /** Which tool a call is, where the agent says that in a way of its own. */
  identify?: (call: ToolCallUpdate, firstTitle?: string) => Partial<ToolIdentity> | undefined;
  /** A command's exit status, where the agent tells it in a way of its own. The output is empty until the call ends. */
  exitCodeOf?(call: ToolCallUpdate, output: string): number | undefined;
  /** The model in use, where the `_meta` of an update or of a prompt's response names it. */
  modelIn?(meta: unknown): string | undefined;
  /** Whether this says that the turn has failed, for an agent that ends it as if it had not. */
  failsTurn?(update: SessionUpdate): boolean;
  /** Why a request to the model failed, where this update or notification says that the agent will ask again. */
  retryIn?(message: unknown): string | undefined;
  /** Whether this is the last update of a turn that the agent began by itself. */
  endsOwnTurn?(update: SessionUpdate): boolean;
}

/** One start of an agent. */
export interface Run extends Pick<ConversationRequest, 'access' | 'cwd' | 'maxCost' | 'model'> {
  env: NodeJS.ProcessEnv;
  home: string;
  /** It runs in Tower's sandbox. Sandboxes do not nest, so its own must be off. */
  isConfined: boolean;
}

export interface Setup {
  args?: string[];
  /** Variables that the user's own overrule. */
  defaults?: Record<string, string>;
  /** Variables that hold it to its role. They overrule the user's. */
  env?: Record<string, string>;
  /** The session modes that hold it to its role. It gets the first that it offers, and does not start in any other. */
  modes?: string[];
  /** This set-up chooses the model that was asked for, so the session need not. */
  hasModel?: boolean;
  sessionMeta?: Record<string, unknown>;
  /** All that the session has spent, for an agent whose reports over ACP leave some of it out. */
  totals?(sessionId: string): Promise<Totals | undefined>;
  /** Whether the agent opened a session although nobody has signed in, given the model that it chose. */
  isSignedOut?(model: string | undefined): Promise<boolean>;
}

export interface OwnFiles {
  /** The folders in which it keeps its conversations and its sign-in. */
  state: string[];
  /** What lies in those folders and decides what the agent does in the user's other sessions. A folder ends in `/`. */
  settings: string[];
}

export interface ToolIdentity {
  name: string;
  /** The MCP server that offers it. */
  server?: string;
  input: unknown;
  kind?: ToolCallUpdate['kind'];
}

/** An object, or the JSON of one, that the user gave and to which a preset adds its own keys. */
export function objectIn(value: unknown): Record<string, unknown> {
  const parsed: unknown = typeof value === 'string' && value.trim() ? JSON.parse(value) : value;
  return isRecord(parsed) ? parsed : {};
}

/** For an agent that keeps its state and its settings in one folder. */
export function filesIn(folder: string, settings: string[]): OwnFiles {
  return { state: [folder], settings: settings.map((name) => join(folder, name)) };
}
