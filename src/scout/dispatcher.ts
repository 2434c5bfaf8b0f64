import type { ToolDescription, ToolResult } from '../agents/runtime';
import type { Disposable } from '../platform/events';
import type { McpTraits } from '../platform/mcp-traits';
import type { Reply, ScoutState } from './wire';

/** The one way into Scout, for the console, the bridge and agents alike. */
export interface ScoutDispatcher {
  /** Answers from memory. */
  state(): ScoutState;
  /** Never rejects: a malformed or refused action answers `{error, code, problems, state}`. */
  dispatch(action: unknown): Promise<Reply>;
  /** The `scout_…` MCP tools. None while `allowAgentControl` is off. */
  tools(): (ToolDescription & McpTraits)[];
  /** Never rejects. It answers as Tower's tools do: JSON, or an error that starts `[tower:<code>]`. */
  callTool(name: string, args: unknown): Promise<ToolResult>;
  onDidChange(listener: () => void): Disposable;
  /** Force-stops the run and waits for its Keeps to reach the disk. The runtime stays open. */
  dispose(): Promise<void>;
}
