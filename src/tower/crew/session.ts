import pLimit from 'p-limit';
import type { Conversation, ConversationEvent } from '../../agents/runtime';
import { messageOf } from '../../platform/errors';
import { phrase, type Phrase, render } from '../../platform/phrase';
import { tail } from '../../platform/text';
import type { Config } from '../config/schema';
import { assertTrusted } from '../config/trust';
import type { Agent } from '../model/records';
import { loadConfig } from '../runtime/configuration';
import type { Project } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import { requestInterrupt } from '../store/transitions';
import { requireWorktree } from '../worktrees/location';
import { keepUnanswered, wakingPrompt } from './briefing';
import type { Hosting } from './hosting';
import { endTurnWithHost } from './lost-agents';
import { openOnMission, settingsAtOpening } from './open-conversation';
import { LastWords } from './passages';
import { spend } from './spending';
import { hashToken, newToken } from './tokens';
import { describeRetry, describeToolCall, TranscriptWriter } from './transcript';
import { askForAttention, beginTurn, canWakeNow, endTurn, isHeld, type TurnEnd, wake } from './turns';
import { beginOwnTurn, stopLongTurn } from './unattended';

const LAST_WORDS_CHARS = 2000;

interface Turn {
  words: LastWords;
  /** The roster shows a retry as its step. */
  isRetrying?: boolean;
  /** The messages that it has been told of. */
  announced: Set<string>;
  isCancelling: boolean;
  clearDeadline?: () => void;
}

/** One agent's conversation in the host. It follows what the roster asks of it, and reports back there. */
export class Session {
  private readonly queue = pLimit(1);
  private readonly transcript: TranscriptWriter;
  private conversation?: Conversation;
  /** The settings as they were when the conversation was opened, and when its last turn began. */
  private settings?: { atOpening: string; config: Config };
  /** Its conversation is new or resumed, or was cut short, so it may not know its mission. */
  private mayHaveForgotten = false;
  private worktree?: string;
  private turn?: Turn;
  private spending?: Promise<unknown>;
  private turnEnding?: Promise<unknown>;
  /** The end of a turn that the state does not show yet. It is saved again at each look until it does. */
  private unsavedEnd?: (ledger: Ledger, agent: Agent) => void;
  private isClosed = false;

  constructor(
    private readonly project: Project,
    private readonly hosting: Hosting,
    private readonly agent: Pick<Agent, 'name' | 'missionId' | 'role' | 'runtime'>,
  ) {
    this.transcript = new TranscriptWriter(project, agent.missionId, agent.name);
  }

  /** Returns warnings. */
  start(prompt: string): Promise<Phrase[]> {
    return this.queue(async () => {
      const config = await loadConfig(this.project);
      assertTrusted(config);
      const { conversation, warnings } = await this.open(config);
      const mayRun = await this.change((ledger, agent) => {
        if (agent.state !== 'starting') return false;
        const isStopped = agent.interruptRequested;
        if (isStopped) endTurn(ledger, agent, { type: 'turn-end', outcome: 'aborted' }, '');
        else beginTurn(ledger, agent);
        return !isStopped;
      });
      if (mayRun) await this.prompt(conversation, prompt, config);
      else this.mayHaveForgotten = true;
      return warnings;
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
      await this.closeConversation();
      await Promise.allSettled([this.spending, this.turnEnding, this.transcript.flush()]);
      await this.saveEnd();
    });
  }

  private async follow(): Promise<void> {
    await this.saveEnd();
    const ledger = await this.project.store.read();
    const agent = ledger.findAgent(this.agent.name);
    const { turn, conversation } = this;
    if (!agent || this.isClosed) return;
    // A command that an ACP agent left in the background runs on, and its end would wake the agent.
    if (!turn && agent.runtime === 'acp' && isHeld(ledger, agent)) return this.closeConversation();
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
      const config = await loadConfig(this.project);
      if (!canWakeNow(ledger, agent, config)) return;
      // Of the other settings that may wait for trust, a turn uses only limits, and the stricter ones hold meanwhile.
      assertTrusted(config, ['agents.dsh.command', 'agents.acp.command']);
      await requireWorktree(this.project, ledger.mission(agent.missionId));
      if (this.settings?.atOpening !== settingsAtOpening(config)) await this.closeConversation();
      // Opened first, so that mail is marked read only once it can be delivered.
      const conversation = this.conversation ?? (await this.open(config)).conversation;
      const text = await this.change((current, sleeper) => {
        const mail = wake(current, sleeper, config);
        if (!mail) return undefined;
        const prompt = wakingPrompt(current, sleeper, mail, this.mayHaveForgotten);
        if (sleeper.runtime === 'acp') keepUnanswered(sleeper, mail);
        return prompt;
      });
      if (text) await this.prompt(conversation, text, config);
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

  private async open(config: Config): Promise<{ conversation: Conversation; warnings: Phrase[] }> {
    const { name, role, missionId } = this.agent;
    const ledger = await this.project.store.read();
    const [row, mission] = [ledger.agent(name), ledger.mission(missionId)];
    this.worktree = mission.worktree?.path;
    const token = newToken();
    await this.change((_, agent) => {
      if (agent.state !== 'retired') agent.tokenHash = hashToken(token);
    });

    this.settings = { atOpening: settingsAtOpening(config), config };
    const { conversation, isSandboxed, warnings } = await openOnMission(this.project, this.hosting, config, {
      agent: row,
      mission,
      token,
      onEvent: (event) => this.onEvent(event),
    });
    this.conversation = conversation;
    this.mayHaveForgotten ||= row.runtime === 'acp';
    for (const warning of warnings) this.transcript.add({ kind: 'notice', text: render(warning) });
    await this.change((_, agent) =>
      Object.assign(agent, { conversationId: conversation.id, sandboxed: isSandboxed }),
    );
    if (row.conversationId !== conversation.id) {
      await conversation
        .rename(`${missionId} ${role}: ${mission.title}`)
        .catch((error: unknown) => this.report(error));
    }
    return { conversation, warnings };
  }

  private async closeConversation(): Promise<void> {
    await this.conversation?.close().catch((error: unknown) => this.report(error));
    this.conversation = undefined;
    await this.endTurn({ type: 'turn-end', outcome: 'aborted' });
  }

  private async prompt(conversation: Conversation, text: string, config: Config): Promise<void> {
    this.beginTurn(config);
    this.mayHaveForgotten = false;
    this.transcript.add({ kind: 'prompt', text });
    try {
      await conversation.prompt(text);
    } catch (error) {
      await this.endTurn({ type: 'turn-end', outcome: 'error', error: messageOf(error) });
    }
  }

  private beginTurn(config: Config): void {
    if (this.settings) this.settings.config = config;
    this.turn?.clearDeadline?.();
    const longest = config['spawn.maxTurnMs'];
    const stop = (ms: number): void =>
      void this.change((ledger, agent) => stopLongTurn(ledger, agent, ms)).catch((error: unknown) =>
        this.report(error),
      );
    const clearDeadline =
      longest === null ? undefined : this.project.clock.after(longest, () => stop(longest));
    this.unsavedEnd = undefined;
    this.turn = { words: new LastWords(), announced: new Set(), isCancelling: false, clearDeadline };
  }

  private onEvent(event: ConversationEvent): void {
    this.record(event).catch((error: unknown) => this.report(error));
  }

  private async record(event: ConversationEvent): Promise<void> {
    const { turn } = this;
    const config = this.settings?.config;
    this.transcript.addEvent(event, this.worktree);
    turn?.words.take(event);
    switch (event.type) {
      case 'reasoning':
      case 'text':
        if (turn?.isRetrying) await this.showStep(undefined);
        break;
      case 'tool-call':
        await this.showStep(describeToolCall(event, this.worktree));
        break;
      case 'retry':
        await this.showStep(describeRetry(event), true);
        break;
      case 'usage':
        if (config) {
          await (this.spending = this.change((ledger, agent) => spend(ledger, agent, event, config)));
        }
        break;
      case 'turn-start':
        if (!config) break;
        this.beginTurn(config);
        await this.change((ledger, agent) => beginOwnTurn(ledger, agent, config));
        break;
      case 'turn-end':
        await this.endTurn(event);
        break;
      case 'released':
      case 'lost':
        this.conversation = undefined;
        break;
      default:
    }
  }

  private async showStep(step: string | undefined, isRetrying = false): Promise<void> {
    if (this.turn) this.turn.isRetrying = isRetrying;
    await this.change((ledger, agent) => {
      if (agent.state === 'running') Object.assign(agent, { step, lastActivity: ledger.now });
    });
  }

  private async endTurn(end: TurnEnd): Promise<void> {
    const { turn } = this;
    if (!turn) return;
    this.turn = undefined;
    turn.clearDeadline?.();
    if (end.outcome !== 'completed') {
      this.mayHaveForgotten ||= this.agent.runtime === 'acp';
      this.transcript.add({
        kind: 'notice',
        text: end.error ?? render(phrase('Interrupted.')),
        isError: end.outcome === 'error',
      });
    }
    const words = tail(turn.words.text, LAST_WORDS_CHARS);
    const record = this.isClosed ? endTurnWithHost : endTurn;
    // Whoever sees the agent at rest must find its transcript whole.
    this.turnEnding = this.transcript
      .flush()
      .then(() => this.saveEnd((ledger, agent) => record(ledger, agent, end, words)));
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
