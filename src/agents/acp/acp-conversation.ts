import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { systemClock } from '../../platform/clock';
import { CodedError, messageOf } from '../../platform/errors';
import type { AgentProcess } from '../agent-process';
import type { Conversation, ConversationEvent, ConversationRequest } from '../runtime';
import { describeInput } from '../tool-input';
import { type AcpOptions, startAgent } from './launch';
import { judgePermission, toolNameOf } from './permissions';
import { startSession } from './session';
import { Updates } from './updates';

const START_LIMIT_MS = 90_000;
const CANCEL_LIMIT_MS = 10_000;

/** One ACP session, in a process of its own. */
export class AcpConversation implements Conversation {
  id = '';
  /** Settles once the process is gone and the last event has been sent. */
  readonly ended: Promise<void>;
  private readonly connection: acp.ClientConnection;
  private readonly updates = new Updates((event) => this.emit(event));
  private turn?: { over: Promise<void>; cancelled: AbortController };
  private closed = false;
  /** ACP has no system prompt, so the instructions open the first message. */
  private preamble?: string;

  private constructor(
    private readonly agent: AgentProcess,
    private readonly request: ConversationRequest,
    private readonly options: AcpOptions,
  ) {
    this.preamble = request.resume ? undefined : request.instructions;
    this.connection = acp
      .client({ name: 'tower-scout' })
      // Outside a turn an agent only replays history, which the caller has already.
      .onNotification('session/update', ({ params }) => this.turn && this.updates.take(params.update))
      .onRequest('session/request_permission', ({ params, signal }) => this.decide(params, signal))
      .connect(acp.ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout)));
    void this.connection.closed.then(() => agent.stop());
    this.ended = agent.ended.then(async (how) => {
      this.connection.close();
      await this.turn?.over;
      if (this.id && !this.closed) this.emit({ type: 'lost', reason: `The agent stopped: ${how}.` });
      this.closed = true;
    });
  }

  static async open(
    request: ConversationRequest,
    options: AcpOptions,
    disposal: AbortSignal,
  ): Promise<AcpConversation> {
    const agent = await startAgent(request, options.env);
    const conversation = new AcpConversation(agent, request, options);
    const stop = (): void => {
      conversation.turn?.cancelled.abort();
      void agent.stop();
    };
    disposal.addEventListener('abort', stop);
    if (disposal.aborted) stop();
    void conversation.ended.then(() => disposal.removeEventListener('abort', stop));
    options.log(`The ACP agent runs as process ${agent.pid}.`);

    const clearDeadline = systemClock.after(START_LIMIT_MS, stop);
    try {
      conversation.id = await startSession(conversation.connection.agent, request, options.cliPath);
      return conversation;
    } catch (error) {
      await agent.stop();
      const advice = 'Check `agents.acp.command`, and run the agent once in a terminal to sign in.';
      const message = `The ACP agent did not start: ${explain(error)}. ${advice}\n${agent.lastWords}`;
      throw new CodedError('spawn-unavailable', message.trim(), { cause: error });
    } finally {
      clearDeadline();
    }
  }

  prompt(text: string): Promise<void> {
    if (this.closed || this.turn) {
      const why = this.closed
        ? 'The conversation is closed. Open it again.'
        : 'A turn is running. Wait for its end.';
      return Promise.reject(new CodedError('spawn-unavailable', why));
    }
    const cancelled = new AbortController();
    const message = this.preamble ? `${this.preamble}\n\n${text}` : text;
    this.preamble = undefined;
    this.turn = { cancelled, over: this.runTurn(message, cancelled) };
    return Promise.resolve();
  }

  /** ACP cannot add to a running turn. */
  steer(): Promise<void> {
    return Promise.resolve();
  }

  /** ACP agents title their sessions themselves. */
  rename(): Promise<void> {
    return Promise.resolve();
  }

  async cancel(): Promise<void> {
    const { turn } = this;
    if (!turn) return;
    turn.cancelled.abort();
    // An agent that ignores the request would go on spending.
    void turn.over.then(systemClock.after(CANCEL_LIMIT_MS, () => void this.agent.stop()));
    await this.connection.agent.notify('session/cancel', { sessionId: this.id }).catch(() => undefined);
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.cancel();
    await this.turn?.over;
    await this.agent.stop();
    await this.ended;
  }

  private async runTurn(text: string, cancelled: AbortController): Promise<void> {
    let error: string | undefined;
    try {
      const { stopReason } = await this.connection.agent.request('session/prompt', {
        sessionId: this.id,
        prompt: [{ type: 'text', text }],
      });
      if (stopReason !== 'end_turn') error = `The agent ended the turn: ${stopReason}.`;
    } catch (failure) {
      error = this.connection.signal.aborted
        ? `The agent stopped: ${await this.agent.ended}.`
        : explain(failure);
    }
    // The SDK hands over a response sooner than the updates that came just before it.
    await new Promise(setImmediate);
    const aborted = cancelled.signal.aborted;
    cancelled.abort();
    this.turn = undefined;
    if (aborted || !error) this.emit({ type: 'turn-end', outcome: aborted ? 'aborted' : 'completed' });
    else this.emit({ type: 'turn-end', outcome: 'error', error });
  }

  private async decide(
    { toolCall, options }: acp.RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<acp.RequestPermissionResponse> {
    const signal = AbortSignal.any([withdrawn, this.turn?.cancelled.signal ?? AbortSignal.abort()]);
    const call = this.updates.noteCall(toolCall);
    const verdict = await judgePermission(call, this.request);
    const allowed = verdict === 'ask' ? await this.ask(call, signal) : verdict === 'allow';
    // Never "always", which would outlive this conversation in the agent's own settings.
    const option = options.find(({ kind }) => kind === (allowed ? 'allow_once' : 'reject_once'));
    if (!option || signal.aborted) return { outcome: { outcome: 'cancelled' } };
    return { outcome: { outcome: 'selected', optionId: option.optionId } };
  }

  private ask(call: acp.ToolCallUpdate, signal: AbortSignal): Promise<boolean> {
    const { approve } = this.request;
    const question = { title: call.title ?? toolNameOf(call), detail: describeInput(call.rawInput) };
    return new Promise((resolve) => {
      if (!approve || signal.aborted) {
        resolve(false);
        return;
      }
      signal.addEventListener('abort', () => resolve(false));
      approve(question, signal).then(
        ({ allowed }) => resolve(allowed),
        () => resolve(false),
      );
    });
  }

  private emit(event: ConversationEvent): void {
    try {
      this.request.onEvent(event);
    } catch (error) {
      this.options.log(`A listener of conversation ${this.id} failed: ${messageOf(error)}`);
    }
  }
}

/** Agents tend to say "Internal error" and put the cause beside it. */
function explain(error: unknown): string {
  const data = error instanceof acp.RequestError ? error.data : undefined;
  return data ? `${messageOf(error)} ${JSON.stringify(data)}` : messageOf(error);
}
