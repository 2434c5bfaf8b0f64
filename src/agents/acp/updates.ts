import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { ConversationEvent } from '../runtime';
import { MCP_SERVER, toolNameOf } from './permissions';

const reportedUsage = z.object({ usage: z.object({ totalTokens: z.number() }) });

/** Turns one session's updates into conversation events. */
export class Updates {
  private readonly calls = new Map<string, ToolCallUpdate>();
  private readonly announced = new Set<string>();
  private reportsUsage = false;

  constructor(private readonly emit: (event: ConversationEvent) => void) {}

  take(update: SessionUpdate): void {
    const tokens = reportedUsage.safeParse(update._meta).data?.usage.totalTokens;
    if (tokens) {
      this.reportsUsage = true;
      this.emit({ type: 'usage', tokens });
    }
    switch (update.sessionUpdate) {
      case 'agent_thought_chunk':
      case 'agent_message_chunk': {
        const type = update.sessionUpdate === 'agent_thought_chunk' ? 'reasoning' : 'text';
        if (update.content.type === 'text' && update.content.text) {
          this.emit({ type, text: update.content.text });
        }
        return;
      }
      case 'tool_call':
      case 'tool_call_update':
        return void this.noteCall(update);
      case 'usage_update':
        // The protocol reports only the size of the context, which is about what its last request cost.
        if (!this.reportsUsage && update.used > 0) this.emit({ type: 'usage', tokens: update.used });
        return;
      default:
    }
  }

  /** An agent describes a call bit by bit. Returns all that is known of it. */
  noteCall(update: ToolCallUpdate): ToolCallUpdate {
    const id = update.toolCallId;
    const stated = Object.entries(update).filter(([, value]) => (value ?? undefined) !== undefined);
    const call: ToolCallUpdate = { toolCallId: id, ...this.calls.get(id), ...Object.fromEntries(stated) };
    this.calls.set(id, call);

    const input = JSON.stringify(call.rawInput ?? {});
    if (!this.announced.has(id) && (input !== '{}' || call.status !== 'pending')) {
      this.announced.add(id);
      this.emit({ type: 'tool-call', id, name: toolNameOf(call).replace(`mcp__${MCP_SERVER}__`, ''), input });
    }
    if (call.status === 'completed' || call.status === 'failed') {
      this.calls.delete(id);
      this.announced.delete(id);
      this.emit({ type: 'tool-result', id, text: resultText(call), isError: call.status === 'failed' });
    }
    return call;
  }
}

function resultText({ content }: ToolCallUpdate): string {
  const texts = (content ?? []).map((part) => {
    if (part.type === 'diff') return `Changed ${part.path}`;
    return part.type === 'content' && part.content.type === 'text' ? part.content.text : '';
  });
  return texts.filter(Boolean).join('\n');
}
