import { ADVICE } from '../../agents/dsh/advice';
import type { ConversationEvent } from '../../agents/runtime';
import type { Need } from '../../platform/errors';
import type { Chunk, Context, Session, SessionEvent, TurnEndReason, Usage } from '../dsh';
import { onChunk, toolOutcomeOf } from '../releases';

type TurnEnd = Extract<ConversationEvent, { type: 'turn-end' }>;

/** Turns what DSH reports about one agent into conversation events. */
export class Feed {
  private reason?: TurnEndReason;
  private readonly inputs = new Map<string, string>();

  constructor(private readonly emit: (event: ConversationEvent) => void) {}

  listen(agentContext: Context): void {
    onChunk(agentContext, (chunk) => this.onChunk(chunk));
    agentContext.on('session/event', (session, event) => this.onEvent(agentContext, session, event));
  }

  /** The arguments of a tool call that is under way. */
  inputOf(callId: string | undefined): unknown {
    const input = callId && this.inputs.get(callId);
    // DSH has parsed it too, or the call would not have got this far.
    return input && JSON.parse(input);
  }

  /** How the turn ended, once the agent is idle again. One cancelled before its start leaves no reason. */
  takeTurnEnd(): TurnEnd {
    const { kind, error } = this.reason ?? { kind: 'aborted' };
    this.reason = undefined;
    this.inputs.clear();
    if (kind === 'completed' || kind === 'aborted') return { type: 'turn-end', outcome: kind };
    const message = error?.message ?? `DSH ended the turn: ${kind}.`;
    return { type: 'turn-end', outcome: 'error', ...withAdvice(message, error?.code) };
  }

  private onEvent(context: Context, session: Session, event: SessionEvent): void {
    switch (event.type) {
      case 'assistant/message': {
        // A provider bills a cancelled answer and reports nothing, so DSH's estimate stands in.
        const { usage } = event.data;
        const tokens = usage ? sum(usage) : context.get('tokenMeter')?.measure(session).totalTokens;
        if (tokens) this.emit({ type: 'usage', tokens, ...(!usage && { estimated: tokens }) });
        return;
      }
      case 'tool/call': {
        const { callId, name, arguments: input } = event.data;
        this.inputs.set(callId, input);
        this.emit({ type: 'tool-call', id: callId, name, input });
        return;
      }
      case 'tool/result': {
        const { toolCallId: id, content, isError = false } = toolOutcomeOf(event.data.message);
        // DSH appends an old result again when it shortens it to save context.
        if (!this.inputs.delete(id)) return;
        const text = content.map((block) => block.text).join('');
        this.emit({ type: 'tool-result', id, text, isError });
        return;
      }
      case 'turn/end':
        this.reason = event.data.reason;
        return;
      default:
    }
  }

  private onChunk({ type, text }: Chunk): void {
    if (!text) return;
    if (type === 'reasoning-delta') this.emit({ type: 'reasoning', text });
    if (type === 'text-delta') this.emit({ type: 'text', text });
  }
}

function withAdvice(message: string, code = ''): { error: string; needs?: Need } {
  if (code === 'AUTH' || code.endsWith('_CREDENTIAL')) {
    return { error: ADVICE.badKey(message), needs: 'api-key' };
  }
  return { error: /^ACCOUNT_(SIGN_IN|TOKEN)_/.test(code) ? ADVICE.signIn(message) : message };
}

function sum({ inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 }: Usage): number {
  return inputTokens + outputTokens + cacheReadTokens + cacheWriteTokens;
}
