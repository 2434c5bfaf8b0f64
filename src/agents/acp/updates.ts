import type { PlanEntry, SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { retryReason } from '../model-failures';
import type { ConversationEvent } from '../runtime';
import type { Meter } from './meter';
import { optionIn } from './models';
import type { AcpPreset } from './presets/preset';
import { type ToolCall, ToolCalls } from './tool-calls';

const MARKS = { pending: '[ ]', in_progress: '[>]', completed: '[x]' };

/** Turns one session's updates into conversation events. */
export class Updates {
  private readonly calls: ToolCalls;
  private model?: string;
  private hasFailed = false;
  private lastText = '';
  /** The length of the reasoning and text of the model's request that is under way. */
  private streamed = 0;
  /** The messages that the reasoning and the text have reached, since the last prompt, tool or retry. */
  private messageIds: { reasoning?: string; text?: string } = {};

  constructor(
    private readonly emit: (event: ConversationEvent) => void,
    private readonly meter: Meter,
    private readonly preset?: AcpPreset,
  ) {
    this.calls = new ToolCalls((event) => this.tell(event), preset);
  }

  get isToolRunning(): boolean {
    return this.calls.isAnyOpen;
  }

  take(update: SessionUpdate): void {
    this.noteModel(this.preset?.modelIn?.(update._meta));
    this.hasFailed ||= this.preset?.failsTurn?.(update) ?? false;
    this.meter.takeRequest(update._meta);
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      if (this.calls.take(update)) this.meter.takeToolResult();
      return;
    }
    this.calls.announcePending();
    switch (update.sessionUpdate) {
      case 'agent_thought_chunk':
      case 'agent_message_chunk': {
        const type = update.sessionUpdate === 'agent_thought_chunk' ? 'reasoning' : 'text';
        if (update.content.type === 'text' && update.content.text) {
          this.stream(type, update.content.text, update.messageId ?? undefined);
        }
        return;
      }
      case 'plan': {
        this.emit({ type: 'notice', text: describePlan(update.entries) });
        return;
      }
      case 'config_option_update': {
        this.noteModel(optionIn(update.configOptions, 'model')?.currentValue);
        return;
      }
      case 'usage_update': {
        // It comes between requests.
        this.streamed = 0;
        this.meter.takeSize(update);
        return;
      }
      default:
    }
  }

  /** Returns whether this update or notification announces a retry. */
  takeRetry(message: unknown): boolean {
    const reason = this.preset?.retryIn?.(message);
    if (reason === undefined) return false;
    if (this.streamed > 0) this.meter.noteDropped(this.streamed, this.preset?.countsDroppedRequests);
    this.emit({ type: 'retry', reason: retryReason(reason), droppedChars: this.streamed });
    this.startAnswer();
    return true;
  }

  startAnswer(): void {
    this.streamed = 0;
    this.messageIds = {};
  }

  askedAbout(call: ToolCallUpdate): ToolCall {
    return this.calls.askedAbout(call);
  }

  noteModel(model: string | undefined): void {
    if (!model || model === this.model) return;
    this.model = model;
    this.emit({ type: 'usage', tokens: 0, model });
  }

  /** Why the prompt failed, where the agent told that as an ordinary message. */
  takeFailure(): string | undefined {
    const failure = this.hasFailed ? this.lastText.trim() || 'The agent failed.' : undefined;
    [this.hasFailed, this.lastText] = [false, ''];
    return failure;
  }

  endTurn(): void {
    this.calls.forgetAll();
    this.startAnswer();
  }

  /** A new message starts a paragraph. That is the only sign of some retries, so their words are at least not joined. */
  private stream(type: 'reasoning' | 'text', piece: string, messageId?: string): void {
    const before = this.messageIds[type];
    const text = before && messageId && before !== messageId ? `\n\n${piece}` : piece;
    this.messageIds[type] = messageId;
    this.streamed += text.length;
    this.tell({ type, text });
  }

  private tell(event: ConversationEvent): void {
    if (event.type === 'text') this.lastText = event.text;
    if (event.type === 'tool-call' || event.type === 'tool-result') this.startAnswer();
    this.meter.takeText('text' in event ? event.text : 'input' in event ? event.input : '');
    this.emit(event);
  }
}

function describePlan(entries: PlanEntry[]): string {
  return entries.map(({ status, content }) => `${MARKS[status]} ${content}`).join('\n');
}
