import type { Conversation, ConversationEvent } from '../../agents/runtime';
import type { Clock } from '../../platform/clock';
import { messageOf, type Need, needOf } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { NOTICES } from '../messages';

const WATCHDOG_MS = 240_000;
const REAPER_MS = 10_000;

export type Execution = 'starting' | 'running' | 'cancelling' | 'ended';
/** `isCutOff` where the failure is only that the model reached its output limit. */
export type Ending =
  { as: 'completed' | 'cancelled' } | { as: 'failed'; error: string; needs?: Need; isCutOff?: boolean };
export type Output = Extract<ConversationEvent, { type: 'reasoning' | 'text' | 'usage' | 'retry' }>;

interface TurnPlan {
  prompt: string;
  /** What must be done before the conversation may be opened. */
  prepare?: () => Promise<unknown>;
  open(onEvent: (event: ConversationEvent) => void): Promise<Conversation>;
  isKept(): boolean;
  /** The title to give the conversation before it is closed. */
  title(): string | undefined;
  onPrompt(): void;
  onOutput(output: Output): void;
  onEnd(ending: Ending): void;
  onRelease(): void;
}

/** One use of a conversation: it opens it, prompts it, sees that the turn ends, and closes it. */
export class Turn {
  execution: Execution = 'starting';
  ending?: Ending;
  /** It can outlast the end: a creation or a close that hangs may still write to the log. */
  ownsResources = true;
  /** Resolves when the resources are released, or when the reaper has given up waiting for that. */
  readonly drained: Promise<void>;
  heardAt: number;
  /** Why DSH is asking the model again, until the next try streams. */
  retrying?: string;

  private conversation?: Conversation;
  private cancelledAs: Ending = { as: 'cancelled' };
  private readonly startedAt: number;
  private cancelTimer?: () => void;
  private markDrained?: () => void;
  private markEnded?: () => void;

  constructor(
    private readonly plan: TurnPlan,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    this.startedAt = this.heardAt = clock.now();
    this.drained = new Promise((resolve) => (this.markDrained = resolve));
    this.watch();
    void this.run();
  }

  cancel(as: Ending = { as: 'cancelled' }): void {
    if (!this.isUnderWay()) return;
    this.execution = 'cancelling';
    this.cancelledAs = as;
    this.setTimer(REAPER_MS, () => this.end(as));
    this.conversation?.cancel().catch(this.logFailure('cancel'));
  }

  /** Sets the watchdog. Call it again when the probe is kept or let go, which changes the deadline. */
  watch(): void {
    if (!this.isUnderWay()) return;
    const left = (): number =>
      (this.plan.isKept() ? this.heardAt : this.startedAt) + WATCHDOG_MS - this.clock.now();
    this.setTimer(Math.max(0, left()), () => {
      if (left() > 0) this.watch();
      else this.cancel({ as: 'failed', error: NOTICES.watchdog });
    });
  }

  private isUnderWay(): boolean {
    return this.execution === 'starting' || this.execution === 'running';
  }

  private async run(): Promise<void> {
    const ended = new Promise<void>((resolve) => (this.markEnded = resolve));
    const fail = (error: unknown): void =>
      this.end({ as: 'failed', error: messageOf(error), needs: needOf(error) });
    await this.begin(fail).catch(fail);
    await ended;

    const title = this.plan.title();
    if (title !== undefined) await this.conversation?.rename(title).catch(this.logFailure('rename'));
    await this.conversation?.close().catch(this.logFailure('close'));
    this.conversation = undefined;
    this.ownsResources = false;
    this.cancelTimer?.();
    this.plan.onRelease();
    this.markDrained?.();
  }

  private async begin(fail: (error: unknown) => void): Promise<void> {
    await this.plan.prepare?.();
    if (this.isUnderWay()) this.conversation = await this.plan.open((event) => this.hear(event));
    if (this.isUnderWay()) {
      this.execution = 'running';
      this.plan.onPrompt();
    }
    // The prompt's own tokens may have reached the run's limit, and a cancel cannot stop a turn yet to begin.
    if (this.isUnderWay()) this.conversation?.prompt(this.plan.prompt).catch(fail);
    else this.end({ as: 'cancelled' });
  }

  private hear(event: ConversationEvent): void {
    if (this.execution === 'ended') return;
    this.heardAt = this.clock.now();
    if (event.type === 'lost') this.end({ as: 'failed', error: event.reason });
    else if (event.type === 'turn-end') this.end(endingOf(event));
    else if (isOutput(event)) {
      if (event.type !== 'usage') this.retrying = event.type === 'retry' ? event.reason : undefined;
      this.plan.onOutput(event);
    }
  }

  private end(ending: Ending): void {
    if (this.execution === 'ended') return;
    this.ending = this.execution === 'cancelling' ? this.cancelledAs : ending;
    this.execution = 'ended';
    this.setTimer(REAPER_MS, () => this.markDrained?.());
    this.plan.onEnd(this.ending);
    this.markEnded?.();
  }

  private setTimer(delayMs: number, action: () => void): void {
    this.cancelTimer?.();
    this.cancelTimer = this.clock.after(delayMs, action);
  }

  private logFailure(step: string): (error: unknown) => void {
    return (error) => this.log(`Scout could not ${step} a conversation: ${messageOf(error)}`);
  }
}

function isOutput(event: ConversationEvent): event is Output {
  return ['reasoning', 'text', 'usage', 'retry'].includes(event.type);
}

function endingOf({
  outcome,
  error,
  needs,
  isCutOff,
}: Extract<ConversationEvent, { type: 'turn-end' }>): Ending {
  if (outcome === 'error') {
    return { as: 'failed', error: error ?? 'The provider reported an error.', needs, isCutOff };
  }
  return { as: outcome === 'completed' ? 'completed' : 'cancelled' };
}
