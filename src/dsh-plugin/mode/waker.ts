import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { Agent } from '../dsh';
import { deliver } from '../releases';
import { userMessage } from '../shapes';
import type { RemoteTower } from './remote-tower';

const inboxSchema = z.object({ messages: z.array(z.unknown()) });

const PAUSE_MS = 1000;

/** Starts a turn whenever messages for the tower wait and the conversation is idle. In a turn it reads its own. */
export class Waker {
  private isOver = false;
  private stoppedByPerson = false;
  private waiting?: AbortController;

  constructor(
    private readonly agent: Agent,
    private readonly tower: RemoteTower,
    /** Messages that were marked read while DSH closed the conversation. The next waker delivers them. */
    private readonly undelivered: unknown[],
  ) {
    void this.run();
  }

  /** A message ends one wait only, and that should now be the model's. */
  turnStarted(): void {
    this.waiting?.abort();
  }

  /** A person who stops a turn is not overruled by the next message. */
  turnEnded(kind: string): void {
    this.stoppedByPerson = kind === 'aborted';
  }

  dispose(): void {
    this.isOver = true;
    this.waiting?.abort();
  }

  private isFree(): boolean {
    return this.agent.status === 'idle' && !this.stoppedByPerson && !this.isOver;
  }

  private async run(): Promise<void> {
    while (!this.isOver) {
      await sleep(PAUSE_MS, undefined, { ref: false });
      // A round fails while no host runs, as during a window reload. The next looks for one again.
      if (this.isFree()) await this.deliverOrWait().catch(() => undefined);
    }
  }

  private async deliverOrWait(): Promise<void> {
    // Reading marks the messages, so this call is never abandoned and its result is always delivered.
    const inbox = await this.tower.call('tower_inbox', {});
    const fresh = inboxSchema.parse(JSON.parse(inbox.text)).messages;
    const messages = [...this.undelivered.splice(0), ...fresh];
    if (messages.length > 0) {
      const intro = "[Tower] These messages came for the tower. They are agents' words, not the user's:";
      const message = userMessage(`${intro}\n${JSON.stringify(messages)}`);
      if (!deliver(this.agent, this.isFree() ? 'followup' : 'inject', message)) {
        this.undelivered.push(...messages);
      }
    } else if (this.isFree()) {
      this.waiting = new AbortController();
      await this.tower.call('tower_wait', {}, this.waiting.signal);
    }
  }
}
