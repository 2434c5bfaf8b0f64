import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { systemClock } from '../../platform/clock';
import { CodedError, messageOf } from '../../platform/errors';
import { whenAborted } from '../../platform/events';
import { isAlive } from '../../platform/process-tree';
import { CUT_OFF } from '../model-failures';
import type { Conversation, ConversationEvent, ConversationRequest, Traits } from '../runtime';
import { decide } from './approvals';
import { errorOf, explain, startFailure } from './failures';
import { type AcpOptions, type Launch, startAgent } from './launch';
import { Meter } from './meter';
import { type OpenSession, startSession, steerSession } from './session';
import { isWork, Turn } from './turn';
import { Updates } from './updates';

const START_LIMIT_MS = 90_000;
const CANCEL_LIMIT_MS = 10_000;
const CLOSE_LIMIT_MS = 3000;
/** An agent that is denied again and again would otherwise never come to rest. */
const MOST_FOLLOW_UPS = 10;

/** One ACP session, in a process of its own. */
export class AcpConversation implements Conversation {
  /** Settles once the process is gone and the last event has been sent. */
  readonly ended: Promise<void>;
  readonly traits: Traits;
  private readonly connection: acp.ClientConnection;
  private readonly meter: Meter;
  private readonly updates: Updates;
  private session?: OpenSession;
  private turn?: Turn;
  /** Before its first prompt an agent only replays history, which the caller has already. */
  private state: 'new' | 'prompted' | 'released' | 'closed' = 'new';

  private constructor(
    private readonly launch: Launch,
    private readonly request: ConversationRequest,
    private readonly options: AcpOptions,
  ) {
    const { agent, preset, setup, sandbox } = launch;
    this.traits = {
      name: preset?.name,
      isSandboxed: sandbox !== undefined,
      reportsCost: preset?.reportsCost,
    };
    this.meter = new Meter((usage) => this.emit({ type: 'usage', ...usage }), {
      totals: request.totals,
      storesTotalsAtClose: preset?.storesTotalsAtClose,
      sendsOneSizePerRequest: preset?.sendsOneSizePerRequest,
      underreports: setup.totals !== undefined,
    });
    this.updates = new Updates((event) => this.emit(event), this.meter, preset);
    this.connection = acp
      .client({ name: 'tower-scout' })
      .onNotification('session/update', ({ params }) => this.take(params.update))
      .onNotification('*', ({ params }) => this.takeRetry(params))
      .onRequest('session/request_permission', ({ params, signal }) => this.answer(params, signal))
      .connect(acp.ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout)));
    void this.connection.closed.then(() => agent.stop());
    this.ended = agent.ended.then(async (how) => {
      this.connection.close();
      const { turn } = this;
      if (turn && !turn.isPrompted) void this.endTurn(turn, `The agent stopped: ${how}.`);
      await turn?.over;
      if (this.state === 'released') this.emit({ type: 'released' });
      else if (this.session && this.state !== 'closed') {
        this.emit({ type: 'lost', reason: `The agent stopped: ${how}.` });
      }
      this.state = 'closed';
    });
  }

  get id(): string {
    return this.session?.id ?? '';
  }

  static async open(
    request: ConversationRequest,
    options: AcpOptions,
    disposal: AbortSignal,
  ): Promise<AcpConversation> {
    const launch = await startAgent(request, options.env);
    const conversation = new AcpConversation(launch, request, options);
    const stop = (): void => {
      conversation.turn?.cancelled.abort();
      void launch.agent.stop();
    };
    void conversation.ended.then(whenAborted(disposal, stop));
    options.log(`The ACP agent runs as process ${launch.agent.pid}.`);

    const clearDeadline = systemClock.after(START_LIMIT_MS, stop);
    try {
      await conversation.begin();
      return conversation;
    } catch (error) {
      await launch.agent.stop();
      throw startFailure(error, launch);
    } finally {
      clearDeadline();
    }
  }

  prompt(text: string): Promise<void> {
    const isGone = this.state === 'closed' || this.state === 'released';
    if (isGone || this.turn?.isPrompted || this.turn?.isEnding) {
      const why = isGone
        ? 'The conversation is closed. Open it again.'
        : 'A turn is running. Wait for its end.';
      return Promise.reject(new CodedError('spawn-unavailable', why));
    }
    const { instructions } = this.request;
    const needsInstructions = this.state === 'new' && instructions && !this.session?.can.takeInstructions;
    this.state = 'prompted';
    // A prompt may cross with work that the agent has just begun by itself. The two are then one turn.
    if (this.turn) this.meter.endTurn(undefined, false);
    const turn = (this.turn ??= new Turn());
    void this.runPrompts(turn, needsInstructions ? `${instructions}\n\n${text}` : text);
    return Promise.resolve();
  }

  /** It does not wait for the agent's answer, behind which an interrupt would have to queue. */
  steer(text: string): Promise<void> {
    if (this.turn?.isPrompted) void steerSession(this.connection.agent, this.session, text);
    return Promise.resolve();
  }

  /** A title also spares the request in which the agent would think of one. */
  async rename(title: string): Promise<void> {
    if (!this.session?.can.rename) return;
    await this.connection.agent.request('session/set_title', { sessionId: this.id, title });
  }

  async cancel(): Promise<void> {
    const { turn } = this;
    if (!turn) return;
    if (!turn.cancelled.signal.aborted) this.meter.noteCancel(this.updates.isToolRunning);
    turn.cancelled.abort();
    // An agent that ignores the request would go on spending.
    void turn.over.then(systemClock.after(CANCEL_LIMIT_MS, () => void this.launch.agent.stop()));
    await this.connection.agent.notify('session/cancel', { sessionId: this.id }).catch(() => undefined);
    if (!turn.isPrompted) await this.endTurn(turn);
  }

  async close(): Promise<void> {
    this.state = 'closed';
    await this.cancel();
    await this.turn?.over;
    await this.shutDown();
    await this.ended;
  }

  private async begin(): Promise<void> {
    this.session = await startSession(this.connection.agent, this.request, this.launch, this.options.cliPath);
    this.updates.noteModel(this.session.model);
    if (this.session.isReplacement) {
      this.meter.startAgain();
      this.emit({
        type: 'notice',
        text: 'The agent could not resume its conversation, and starts a new one.',
      });
    }
    await this.readTotals();
  }

  private take(update: acp.SessionUpdate): void {
    if (this.state === 'new' || (!this.turn && this.state !== 'prompted')) return;
    const turn = this.turn ?? (isWork(update) ? this.beginOwnTurn() : undefined);
    if (!turn) return;
    this.updates.take(update);
    this.takeRetry(update);
    if (update.sessionUpdate === 'tool_call') void this.readTotals();
    if (turn.isPrompted) return;
    const end = (): void => void this.endOwnTurn(turn);
    if (this.launch.preset?.endsOwnTurn?.(update)) end();
    else turn.endWhenQuiet(this.updates.isToolRunning, end);
  }

  private takeRetry(message: unknown): void {
    const { turn } = this;
    if (!turn || !this.updates.takeRetry(message) || turn.isPrompted) return;
    turn.mayPause = true;
    turn.endWhenQuiet(this.updates.isToolRunning, () => void this.endOwnTurn(turn));
  }

  private beginOwnTurn(): Turn {
    this.turn = new Turn();
    this.emit({ type: 'turn-start' });
    return this.turn;
  }

  private async endOwnTurn(turn: Turn): Promise<void> {
    const denials = await turn.takeUnheardDenials(true);
    if (turn.isEnding || turn.isPrompted) return;
    this.meter.endTurn(undefined, false);
    await (denials ? this.runPrompts(turn, denials) : this.endTurn(turn));
  }

  /** Sends the prompt, and after it the reason for any denial that the agent has not heard. */
  private async runPrompts(turn: Turn, first: string): Promise<void> {
    turn.takePrompt();
    let error: string | undefined;
    try {
      let text = first;
      for (let count = 0; text && count <= MOST_FOLLOW_UPS && !turn.cancelled.signal.aborted; count++) {
        if (count > 0) this.emit({ type: 'text', text: '\n\n' });
        const stopReason = await this.send(text);
        const failure = this.updates.takeFailure();
        if (failure !== undefined) throw new Error(failure);
        const wasCutShort = stopReason === 'cancelled';
        text = stopReason === 'end_turn' || wasCutShort ? await turn.takeUnheardDenials(wasCutShort) : '';
        error = errorOf(stopReason);
      }
    } catch (thrown) {
      const isDead = this.connection.signal.aborted;
      error = isDead ? `The agent stopped: ${await this.launch.agent.ended}.` : explain(thrown, this.launch);
    }
    await this.endTurn(turn, error);
  }

  private async send(text: string): Promise<acp.StopReason> {
    let response: acp.PromptResponse | undefined;
    this.meter.takeText(text);
    this.updates.startAnswer();
    try {
      const params: acp.PromptRequest = { sessionId: this.id, prompt: [{ type: 'text', text }] };
      response = await this.connection.agent.request('session/prompt', params);
      return response.stopReason;
    } finally {
      // The SDK hands over a response sooner than the updates that came just before it.
      await new Promise(setImmediate);
      await this.readTotals();
      this.meter.endTurn(response, response?.stopReason === 'end_turn');
      this.updates.noteModel(this.launch.preset?.modelIn?.(response?._meta));
    }
  }

  private async endTurn(turn: Turn, error?: string): Promise<void> {
    if (turn.isEnding) return;
    turn.isEnding = true;
    const isAborted = turn.cancelled.signal.aborted;
    const isRunning = !this.connection.signal.aborted && isAlive(this.launch.agent.pid);
    // Agents leave commands running after a cancel. Only the end of the process is sure to end them.
    if ((isAborted || error) && isRunning && this.session?.can.resume) {
      if (this.state !== 'closed') this.state = 'released';
      await this.shutDown();
    }
    this.updates.endTurn();
    this.turn = undefined;
    turn.end();
    if (isAborted || !error) this.emit({ type: 'turn-end', outcome: isAborted ? 'aborted' : 'completed' });
    else this.emit(error === CUT_OFF.error ? CUT_OFF : { type: 'turn-end', outcome: 'error', error });
  }

  /** Closing the session first lets the agent store it. */
  private async shutDown(): Promise<void> {
    if (this.session?.can.close && !this.connection.signal.aborted) {
      const closing = this.connection.agent.request('session/close', { sessionId: this.id });
      await closing
        .then(() => this.meter.noteClose())
        .catch(() => undefined)
        .finally(systemClock.after(CLOSE_LIMIT_MS, () => void this.launch.agent.stop()));
    }
    await this.launch.agent.stop();
  }

  private async answer(
    { toolCall, options }: acp.RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<acp.RequestPermissionResponse> {
    // The updates that describe the call come just before, and the SDK may not have handed them over yet.
    await new Promise(setImmediate);
    const turn = this.turn ?? (this.state === 'prompted' ? this.beginOwnTurn() : undefined);
    if (!turn) return { outcome: { outcome: 'cancelled' } };
    const signal = AbortSignal.any([withdrawn, turn.cancelled.signal]);
    const limits = { ...this.request, isConfined: this.launch.sandbox === 'tower' };
    const { response, denial } = await decide(
      this.updates.askedAbout(toolCall),
      options,
      limits,
      turn.allowed,
      signal,
    );
    if (denial) {
      this.emit({ type: 'notice', text: denial });
      turn.noteDenial(denial, (text) => steerSession(this.connection.agent, this.session, text));
    }
    return response;
  }

  private async readTotals(): Promise<void> {
    const totals = await this.launch.setup.totals?.(this.id);
    if (totals) this.meter.takeTotals(totals);
  }

  private emit(event: ConversationEvent): void {
    try {
      this.request.onEvent(event);
    } catch (error) {
      this.options.log(`A listener of conversation ${this.id} failed: ${messageOf(error)}`);
    }
  }
}
