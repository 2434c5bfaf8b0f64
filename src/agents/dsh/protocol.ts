import type {
  Catalog,
  ConversationEvent,
  ConversationRequest,
  PermissionRequest,
  ToolDescription,
  ToolResult,
} from '../runtime';

/** The id of the plugin's row in the user's own patch file. */
export const TOWER_MODE_ROW = 'tower-mode';

/** The id of its row in the package for `dsh plugin add`. DSH does not start with two rows of one id. */
export const PACKAGE_ROW = 'tower-mode-package';

/** Holds `DshLaunch.keys` as JSON. DSH keeps a variable with such a name from its shell commands. */
export const KEYS_VARIABLE = 'TOWER_SECRET_KEYS';

/** What the plugin's row says. Without `host`, it runs in the user's own DSH and offers Tower mode. */
export interface PluginConfig {
  host?: boolean;
  /** Where conversations may also be in a second home: see `DshLaunch.otherHome`. */
  homes?: { own: string; other: string };
  /** It was installed with `dsh plugin add`, and has the `tower` command beside it. */
  packaged?: boolean;
}

export type OpenRequest = Omit<ConversationRequest, 'command' | 'tools' | 'approve' | 'onEvent'> & {
  /** The variables that `env` unsets, which JSON cannot carry there. */
  unset?: string[];
  /** The script of the open sandbox in which its shell commands run. */
  sandboxScript?: string;
  tools: ToolDescription[];
};

/** What the host asks of the plugin. */
export type PluginMethods = {
  open(request: OpenRequest): void;
  prompt(params: { id: string; text: string }): void;
  steer(params: { id: string; text: string }): void;
  cancel(params: { id: string }): void;
  rename(params: { id: string; title: string }): void;
  close(params: { id: string }): void;
  offersTowerMode(params: null): boolean;
  /** Runs one turn of an ordinary conversation, without the model. Fails with DSH's reason. */
  trialTurn(params: null): void;
  catalog(params: null): Catalog;
  list(params: { cwd: string }): string[];
  delete(params: { id: string; cwd: string }): void;
};

/** What the plugin asks of the host. */
export type HostMethods = {
  /** With a `problem`, this DSH cannot serve. */
  ready(params: { problem?: string }): void;
  event(params: { id: string; event: ConversationEvent }): void;
  callTool(params: { id: string; name: string; args: unknown }): ToolResult;
  approve(params: { id: string; request: PermissionRequest }): boolean;
};
