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

/** What the plugin's row says. Without `host`, it runs in the user's own DSH and offers Tower mode. */
export interface PluginConfig {
  host?: boolean;
}

export type OpenRequest = Omit<ConversationRequest, 'command' | 'tools' | 'approve' | 'onEvent'> & {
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
