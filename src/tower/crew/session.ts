import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { Conversation, ConversationEvent } from '../../agents/runtime';
import { CodedError, messageOf } from '../../platform/errors';
import { phrase, render } from '../../platform/phrase';
import { tail } from '../../platform/text';
import { loadConfig } from '../config/layers';
import type { Config } from '../config/schema';
import type { Agent } from '../model/records';
import type { Project } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import { requestInterrupt } from '../store/transitions';
import { missionEnvironment, requireWorktree } from '../worktrees/location';
import { mailPrompt, rolePrompt } from './briefing';
import { commandFor, type Hosting, runtimeFor } from './hosting';
import { askPermission } from './permissions';
import { hashToken, newToken } from './tokens';
import { describeToolCall, TranscriptWriter } from './transcript';
import { askForAttention, beginTurn, canWakeNow, endTurn, spendTokens, type TurnEnd, wake } from './turns';

const LAST_WORDS_CHARS = 2000;

/** One agent's conversation in the host. It follows what the roster asks of it, and reports back there. */
export class Session {
  private readonly queue = pLimit(1);
  private readonly transcript: TranscriptWriter;
  private conversation?: Conversation;
  private turn?: { config: Config; words: string; announced: Set<string>; isCancelling: boolean };
  private turnEnding?: Promise<unknown>;
  /** The end of a turn that the state does not show yet. It is saved again at each look until it does. */
  private unsavedEnd?: (ledger: Ledger, agent: Agent) => void;
  private isClosed = false;

  constructor(
    private readonly project: Project,
    private readonly hosting: Hosting,
    private readonly agent: Pick<Agent, 'name' | 'missionId' | 'role'>,
  ) {
    this.transcript = new TranscriptWriter(project, agent.missionId, agent.name);
  }

  start(prompt: string): Promise<void> {
    return this.queue(async () => {
      const config = await loadConfig(this.project.repository.stateDir);
      const conversation = await this.open(config);
      const mayRun = await this.change((ledger, agent) => {
        if (agent.state !== 'starting') return false;
        const isStopped = agent.interruptRequested;
        if (isStopped) endTurn(ledger, agent, { type: 'turn-end', outcome: 'aborted' }, '');
        else beginTurn(ledger, agent);
        return !isStopped;
      });
      if (mayRun) await this.prompt(conversation, prompt, config);
    });
  }

  /** Does what the roster now asks: stop, take note of mail, or wake. Calls that pile up count as one. */
  syncWithRoster(): void {
    if (this.queue.pendingCount > 0) return;
    this.queue(() => this.follow()).catch((error: unknown) => this.report(error));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.queue(async () => {
      await this.conversation?.close().catch((error: unknown) => this.report(error));
      this.conversation = undefined;
      await this.endTurn({ type: 'turn-end', outcome: 'aborted' });
      await Promise.all([this.turnEnding, this.transcript.flush()]);
      await this.saveEnd();
    });
  }

  private async follow(): Promise<void> {
    await this.saveEnd();
    const ledger = await this.project.store.read();
    const agent = ledger.findAgent(this.agent.name);
    const { turn, conversation } = this;
    if (!agent || this.isClosed) return;
    if (!turn || !conversation) return this.wakeIfDue(ledger, agent);

    if (agent.interruptRequested && !turn.isCancelling) {
      turn.isCancelling = true;
      return conversation.cancel();
    }
    const news = ledger.unreadFor(agent.name).filter(({ id }) => !turn.announced.has(id));
    if (news.length === 0 || turn.isCancelling) return;
    for (const { id } of news) turn.announced.add(id);
    const senders = [...new Set(news.map(({ from }) => from))].join(', ');
    await conversation.steer(`You have mail from ${senders}. Read it with tower_inbox.`);
  }

  private async wakeIfDue(ledger: Ledger, agent: Agent): Promise<void> {
    if (ledger.unreadFor(agent.name).length === 0) return;
    try {
      const config = await loadConfig(this.project.repository.stateDir);
      if (!canWakeNow(ledger, agent, config)) return;
      await requireWorktree(this.project, ledger.mission(agent.missionId));
      // Opened first, so that mail is marked read only once it can be delivered.
      const conversation = this.conversation ?? (await this.open(config));
      const mail = await this.change((current, sleeper) => wake(current, sleeper, config));
      if (mail) await this.prompt(conversation, mailPrompt(mail), config);
    } catch (error) {
      await this.change((current, sleeper) => {
        if (sleeper.state === 'retired' || !current.unreadFor(sleeper.name).some((message) => message.wake)) {
          return;
        }
        requestInterrupt(current, sleeper);
        askForAttention(current, sleeper, `It could not be woken. ${messageOf(error)}`);
      });
    }
  }

  private async open(config: Config): Promise<Conversation> {
    const { name, role, missionId } = this.agent;
    const ledger = await this.project.store.read();
    const { runtime, conversationId, model } = ledger.agent(name);
    if (runtime === 'manual') {
      throw new CodedError('spawn-unavailable', `${name} is manual, and has no conversation.`);
    }
    const mission = ledger.mission(missionId);
    const worktree = await requireWorktree(this.project, mission);
    const token = newToken();
    await this.change((_, agent) => {
      if (agent.state !== 'retired') agent.tokenHash = hashToken(token);
    });

    const { mcpUrl } = this.hosting;
    const conversation = await runtimeFor(this.hosting, runtime).open({
      id: conversationId ?? randomUUID(),
      resume: conversationId !== undefined,
      cwd: worktree.path,
      access: role === 'worker' ? 'write' : 'read',
      instructions: await rolePrompt(this.project, role),
      env: missionEnvironment(missionId, worktree),
      model,
      command: commandFor(config, runtime),
      tools: { ...(await this.hosting.toolsOf({ role, name, missionId })), mcp: { url: mcpUrl, token } },
      approve:
        role === 'worker'
          ? (request, signal) => askPermission(this.project, this.hosting, this.agent, request, signal)
          : undefined,
      onEvent: (event) => this.onEvent(event),
    });
    this.conversation = conversation;
    await this.change((_, agent) => (agent.conversationId = conversation.id));
    if (conversationId === undefined) {
      await conversation
        .rename(`${missionId} ${role}: ${mission.title}`)
        .catch((error: unknown) => this.report(error));
    }
    return conversation;
  }

  private async prompt(conversation: Conversation, text: string, config: Config): Promise<void> {
    this.unsavedEnd = undefined;
    this.turn = { config, words: '', announced: new Set(), isCancelling: false };
    this.transcript.add({ kind: 'prompt', text });
    try {
      await conversation.prompt(text);
    } catch (error) {
      await this.endTurn({ type: 'turn-end', outcome: 'error', error: messageOf(error) });
    }
  }

  private onEvent(event: ConversationEvent): void {
    this.record(event).catch((error: unknown) => this.report(error));
  }

  private async record(event: ConversationEvent): Promise<void> {
    const { turn } = this;
    switch (event.type) {
      case 'reasoning':
      case 'text':
        if (turn && event.type === 'text') turn.words = tail(turn.words + event.text, LAST_WORDS_CHARS);
        this.transcript.add({ kind: event.type, text: event.text });
        break;
      case 'tool-call':
        if (turn) turn.words = '';
        this.transcript.add({ kind: 'tool-call', tool: event.name, text: event.input });
        await this.change((ledger, agent) => {
          if (agent.state === 'running') {
            Object.assign(agent, { step: describeToolCall(event), lastActivity: ledger.now });
          }
        });
        break;
      case 'tool-result':
        this.transcript.add({ kind: 'tool-result', text: event.text, isError: event.isError });
        break;
      case 'usage': {
        const most = turn?.config['spawn.maxTokens'] ?? null;
        await this.change((ledger, agent) => spendTokens(ledger, agent, Math.round(event.tokens), most));
        break;
      }
      case 'turn-end':
        await this.endTurn(event);
        break;
      case 'lost':
        this.conversation = undefined;
        this.transcript.add({ kind: 'notice', text: event.reason, isError: true });
    }
  }

  private async endTurn(end: TurnEnd): Promise<void> {
    const { turn } = this;
    if (!turn) return;
    this.turn = undefined;
    if (end.outcome !== 'completed') {
      this.transcript.add({
        kind: 'notice',
        text: end.error ?? render(phrase('Interrupted.')),
        isError: end.outcome === 'error',
      });
    }
    // Whoever sees the agent at rest must find its transcript whole.
    this.turnEnding = this.transcript
      .flush()
      .then(() => this.saveEnd((ledger, agent) => endTurn(ledger, agent, end, turn.words.trim())));
    await this.turnEnding;
  }

  /** It never rejects. An agent whose end was lost to a full disk would count as running for good. */
  private async saveEnd(end = this.unsavedEnd): Promise<void> {
    if (!end) return;
    this.unsavedEnd = undefined;
    try {
      await this.change((ledger, agent) => {
        if (!this.turn) end(ledger, agent);
      });
    } catch (error) {
      if (!this.turn) this.unsavedEnd = end;
      this.report(error);
    }
  }

  /** Changes the agent's row, unless its mission has gone to the archive. */
  private change<T>(apply: (ledger: Ledger, agent: Agent) => T): Promise<T | undefined> {
    const { name, missionId } = this.agent;
    return this.project.store.update(name, (ledger) => {
      const agent = ledger.agentsOf(missionId).find((candidate) => candidate.name === name);
      return agent && apply(ledger, agent);
    });
  }

  private report(error: unknown): void {
    this.project.log(`${this.agent.name}: ${messageOf(error)}`);
  }
}
