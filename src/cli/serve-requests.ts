import { createInterface } from 'node:readline';
import { type Clock, steadyTime } from '../platform/clock';
import { messageOf } from '../platform/errors';
import type { Disposable } from '../platform/events';
import { type Caller, TERMINAL } from '../tower/model/callers';
import type { RequestView } from '../tower/queries/results';
import type { InputOf } from '../tower/registry';
import type { Tower } from '../tower/tower';
import { showPermit } from './commands/permit';
import { showRequest } from './terminal/requests';
import type { Screen } from './terminal/screen';

/** An answer that comes sooner was typed ahead, or meant for the question before. */
const READING_MS = 1000;

/** Where a command that hosts tells of requests, and may ask. */
export interface Terminal {
  screen: Screen;
  input: NodeJS.ReadableStream;
  output: NodeJS.WritableStream;
  clock: Clock;
  /** Who sits there. */
  caller: Caller;
  canAsk(): boolean;
  /** While a question is open, Ctrl-C arrives as a key and not as a signal. */
  onInterrupt(): void;
}

type Reply = Pick<InputOf<'permit'>, 'answer' | 'reason'>;

/** Prints each permission request once, and asks about one at a time where a person can answer. */
export class RequestPrompter implements Disposable {
  private readonly watcher: Disposable;
  private shown = new Set<string>();
  private question?: { id: string; close(): void };
  private looking = Promise.resolve();
  private hasInputEnded = false;
  private isDisposed = false;

  constructor(
    private readonly tower: Tower,
    private readonly terminal: Terminal,
  ) {
    this.watcher = tower.watch(() => this.look());
    this.look();
  }

  get isAsking(): boolean {
    return this.question !== undefined;
  }

  dispose(): void {
    this.isDisposed = true;
    this.watcher.dispose();
    if (this.question) this.terminal.screen.line();
    this.question?.close();
  }

  private look(first?: () => Promise<void>): void {
    // The host itself reports a state that cannot be read.
    this.looking = this.looking
      .then(first)
      .then(() => this.follow())
      .catch(() => undefined);
  }

  private async follow(): Promise<void> {
    if (this.isDisposed) return;
    const { requests } = await this.tower.run('permit', {}, TERMINAL);
    const waiting = new Set(requests.map(({ id }) => id));
    this.shown = new Set([...this.shown].filter((id) => waiting.has(id)));
    if (this.question && !waiting.has(this.question.id)) {
      this.question.close();
      this.terminal.screen.line('\nThat request has ended, or was answered elsewhere.');
    }
    for (const request of requests.filter(({ id }) => !this.shown.has(id))) {
      if (this.question) return;
      this.shown.add(request.id);
      showRequest(this.terminal.screen, request);
      if (!this.hasInputEnded && this.terminal.canAsk()) this.ask(request);
    }
  }

  private ask({ id, entry }: RequestView): void {
    if (this.isDisposed) return;
    const { input, output, clock, screen } = this.terminal;
    const choices = `y allows once, ${entry === undefined ? '' : 'a always, '}n [reason] denies`;
    const lines = createInterface({ input, output, prompt: `Allow? (${choices}) `, historySize: 0 });
    const askedAt = steadyTime(clock);
    const close = (): void => {
      this.question = undefined;
      lines.close();
    };
    this.question = { id, close };
    lines.on('SIGINT', () => this.terminal.onInterrupt());
    lines.on('SIGCONT', () => lines.prompt());
    lines.on('close', () => {
      if (this.question?.id !== id) return;
      this.question = undefined;
      this.hasInputEnded = true;
      screen.line('\nNo more questions are asked here. The commands still answer.');
      this.look();
    });
    lines.on('line', (line) => {
      if (this.question?.id !== id) return;
      const reply = parseReply(line, entry !== undefined);
      if (steadyTime(clock) - askedAt < READING_MS) {
        screen.warn('That was typed before this request could be read, and does not count.');
      } else if (reply) {
        close();
        this.look(() => this.answer(id, reply));
        return;
      }
      lines.prompt();
    });
    lines.prompt();
  }

  private async answer(request: string, reply: Reply): Promise<void> {
    const { screen, caller } = this.terminal;
    try {
      showPermit(screen, await this.tower.run('permit', { request, ...reply }, caller), reply);
    } catch (error) {
      screen.warn(messageOf(error));
      // If it still waits, it is asked again.
      this.shown.delete(request);
    }
  }
}

function parseReply(line: string, offersAlways: boolean): Reply | undefined {
  const text = line.trim();
  if (/^(y|yes|once)$/i.test(text)) return { answer: 'once' };
  if (offersAlways && /^(a|always)$/i.test(text)) return { answer: 'always' };
  const denial = /^(?:n|no|deny)(?:[\s,:]+(.*))?$/i.exec(text);
  return denial ? { answer: 'deny', reason: denial[1] || undefined } : undefined;
}
