import { ADVICE } from '../../agents/dsh/advice';
import { factsOf } from '../../agents/dsh/tool-results';
import { CUT_OFF, retryReason } from '../../agents/model-failures';
import type { ConversationEvent } from '../../agents/runtime';
import type { Need } from '../../platform/errors';
import type { Chunk, Context, Failure, Session, SessionEvent, TurnEndReason } from '../dsh';
import { onChunk, toolOutcomeOf } from '../releases';
import { ModelRequest, sum } from './model-request';

type TurnEnd = Extract<ConversationEvent, { type: 'turn-end' }>;

/** Turns what DSH reports about one agent into conversation events. */
export class Feed {
  private reason?: TurnEndReason;
  private request = new ModelRequest();
  private session?: Session;
  private readonly calls = new Map<string, { name: string; input: string }>();

  constructor(private readonly emit: (event: ConversationEvent) => void) {}

  listen(agentContext: Context): void {
    onChunk(agentContext, (chunk) => this.onChunk(agentContext, chunk));
    agentContext.on('session/event', (session, event) => this.onEvent(agentContext, session, event));
  }

  /** The arguments of a tool call that is under way. */
  inputOf(callId: string | undefined): unknown {
    const input = callId && this.calls.get(callId)?.input;
    // DSH has parsed it too, or the call would not have got this far.
    return input && JSON.parse(input);
  }

  /** How the turn ended, once the agent is idle again. One cancelled before its start leaves no reason. */
  takeTurnEnd(): TurnEnd {
    const { kind, error } = this.reason ?? { kind: 'aborted' };
    this.reason = undefined;
    this.calls.clear();
    this.request = new ModelRequest();
    if (kind === 'max-tokens') return CUT_OFF;
    if (kind === 'completed' || kind === 'aborted') return { type: 'turn-end', outcome: kind };
    const message = error?.message ?? `DSH ended the turn: ${kind}.`;
    return { type: 'turn-end', outcome: 'error', ...withAdvice(message, error?.code) };
  }

  private onEvent(context: Context, session: Session, event: SessionEvent): void {
    this.session = session;
    switch (event.type) {
      case 'llm/retry':
        this.retry(event.data.failure);
        return;
      case 'assistant/message': {
        this.request = new ModelRequest();
        // A provider bills a cancelled answer and reports nothing, so DSH's estimate stands in.
        const { usage } = event.data;
        const tokens = usage ? sum(usage) : this.contextTokens(context);
        if (tokens) this.emit({ type: 'usage', tokens, ...(!usage && { estimated: tokens }) });
        return;
      }
      case 'tool/call': {
        const { callId, name, arguments: input } = event.data;
        this.calls.set(callId, { name, input });
        this.emit({ type: 'tool-call', id: callId, name, input });
        return;
      }
      case 'tool/result': {
        const { toolCallId: id, content, isError = false } = toolOutcomeOf(event.data.message);
        const call = this.calls.get(id);
        // DSH appends an old result again when it shortens it to save context.
        if (!call) return;
        this.calls.delete(id);
        const text = content.map((block) => block.text).join('');
        const facts = isError ? {} : factsOf(call.name, text, event.data.meta);
        this.emit({ type: 'tool-result', id, text, isError, ...facts });
        return;
      }
      case 'turn/end':
        this.reason = event.data.reason;
        return;
      default:
    }
  }

  private onChunk(context: Context, chunk: Chunk): void {
    // DSH also asks again without a word, as after it has shortened a conversation that was too long.
    if (this.request.failure) this.retry(this.request.failure);
    this.request.take(chunk);
    const wasted = chunk.reason?.failure && this.request.wasted(() => this.contextTokens(context));
    if (wasted) this.emit({ type: 'usage', ...wasted });

    const { type, text } = chunk;
    if (!text) return;
    if (type === 'reasoning-delta') this.emit({ type: 'reasoning', text });
    if (type === 'text-delta') this.emit({ type: 'text', text });
  }

  private retry({ message }: Failure): void {
    this.emit({ type: 'retry', reason: retryReason(message), droppedChars: this.request.chars });
    this.request = new ModelRequest();
  }

  private contextTokens(context: Context): number {
    return (this.session && context.get('tokenMeter')?.measure(this.session).totalTokens) ?? 0;
  }
}

function withAdvice(message: string, code = ''): { error: string; needs?: Need } {
  if (code === 'AUTH' || code.endsWith('_CREDENTIAL')) {
    return { error: ADVICE.badKey(message), needs: 'api-key' };
  }
  return { error: /^ACCOUNT_(SIGN_IN|TOKEN)_/.test(code) ? ADVICE.signIn(message) : message };
}
