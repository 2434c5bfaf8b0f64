import type { Agent, Tool } from '../dsh';
import { service } from '../services';
import { isDenied } from './tool-policy';

/** What the plugin has added to one conversation's tools, and hidden among them. DSH's global tools stay untouched. */
export class ConversationTools {
  added: Tool[] = [];
  private signature?: string;
  private readonly undo: (() => void)[] = [];

  constructor(private readonly agent: Agent) {}

  /** Gives the conversation these tools, and hides those that match a pattern of `denyTools`. */
  set(added: Tool[], denyTools: string[]): void {
    const signature = JSON.stringify([added, denyTools]);
    if (signature === this.signature) return;
    this.clear();
    const registry = service(this.agent.ctx, 'tools');
    // DSH copies every tool's schema for this, which an ordinary chat is spared.
    const visible = denyTools.length > 0 ? (registry.schemas?.(this.agent) ?? []) : [];
    for (const { name } of visible.filter((tool) => isDenied(tool.name, denyTools))) {
      try {
        this.undo.push(registry.restrict({ deny: [name] }));
      } catch {
        // DSH cannot hide a tool that another plugin gave this very conversation. The guard still refuses it.
      }
    }
    for (const tool of added) this.undo.push(registry.register(tool));
    this.added = added;
    this.signature = signature;
  }

  /** These registrations belong to the conversation, and would otherwise outlive the plugin. */
  clear(): void {
    for (const undo of this.undo.splice(0)) undo();
    this.added = [];
    this.signature = undefined;
  }
}
