import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { systemClock } from '../../platform/clock';

// ACP does not say when work that nobody asked for has ended, so silence has to.
const QUIET_AFTER_WORDS_MS = 5000;
const QUIET_AFTER_PAUSES_MS = 60_000;

/** One turn: a prompt with its follow-ups, or work that the agent began by itself. */
export class Turn {
  readonly cancelled = new AbortController();
  readonly over: Promise<void>;
  /** The requests that a person has allowed. */
  readonly allowed = new Set<string>();
  isPrompted = false;
  isEnding = false;
  /** It has used a tool or waited to try a request again, so a short silence does not mean its end. */
  mayPause = false;
  private readonly denials: { text: string; isHeard: Promise<boolean> }[] = [];
  private finish?: () => void;
  private stopListening?: () => void;

  constructor() {
    this.over = new Promise((resolve) => (this.finish = resolve));
  }

  /** From now on the answer to a prompt ends it. */
  takePrompt(): void {
    this.isPrompted = true;
    this.stopListening?.();
  }

  /** Tells the agent at once where it can be told. That waits until the refusal itself has gone out. */
  noteDenial(text: string, steer: (text: string) => Promise<boolean>): void {
    const isHeard = new Promise(setImmediate).then(() => this.isPrompted && steer(text));
    this.denials.push({ text, isHeard });
  }

  /** As one message, or an empty one. An agent that a denial has stopped drops what it was told meanwhile. */
  async takeUnheardDenials(wasStopped: boolean): Promise<string> {
    const denials = this.denials.splice(0);
    const heard = await Promise.all(denials.map(({ isHeard }) => isHeard));
    return denials
      .filter((_, index) => wasStopped || !heard[index])
      .map(({ text }) => text)
      .join('\n\n');
  }

  /** Starts the wait for silence again. There is none while a tool runs. */
  endWhenQuiet(isToolRunning: boolean, end: () => void): void {
    this.stopListening?.();
    this.mayPause ||= isToolRunning;
    if (isToolRunning) return;
    this.stopListening = systemClock.after(this.mayPause ? QUIET_AFTER_PAUSES_MS : QUIET_AFTER_WORDS_MS, end);
  }

  end(): void {
    this.stopListening?.();
    this.cancelled.abort();
    this.finish?.();
  }
}

/** Whether an update outside a turn shows the agent at work. */
export function isWork({ sessionUpdate: kind }: SessionUpdate): boolean {
  return kind === 'tool_call' || kind === 'agent_message_chunk' || kind === 'agent_thought_chunk';
}
