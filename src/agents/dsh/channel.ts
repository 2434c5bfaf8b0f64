import type { Readable, Writable } from 'node:stream';
import { CodedError, messageOf, type Need, needOf } from '../../platform/errors';

type Methods = Record<string, (params: never) => unknown>;

/** The answering side of each method. The signal fires when the caller gives up or is gone. */
export type Handlers<M extends Methods> = {
  [K in keyof M]: (
    params: Parameters<M[K]>[0],
    signal: AbortSignal,
  ) => ReturnType<M[K]> | Promise<ReturnType<M[K]>>;
};

type Message =
  | { kind: 'call'; id: number; method: string; params: unknown }
  | { kind: 'notice'; method: string; params: unknown }
  | { kind: 'result'; id: number; value: unknown }
  | { kind: 'failure'; id: number; message: string; needs?: Need }
  | { kind: 'cancel'; id: number };

// DSH and its other plugins print to the same stream, so a message says that it is one.
const MARK = '\u001etower:';

/**
 * Calls in both directions between the host and the plugin, as lines of JSON on DSH's standard streams.
 * Both ends come from one build, so neither checks the other's messages.
 */
export class Channel<Remote extends Methods, Local extends Methods> {
  private readonly outgoing = new Map<
    number,
    { resolve(value: unknown): void; reject(error: Error): void }
  >();
  private readonly incoming = new Map<number, AbortController>();
  private lastId = 0;
  private closedBy?: Error;

  constructor(
    input: Readable,
    private readonly output: Writable,
    private readonly handlers: Handlers<Local>,
    onOtherLine?: (line: string) => void,
  ) {
    forEachLine(input, (line) => {
      const start = line.indexOf(MARK);
      const message = start < 0 ? undefined : parse(line.slice(start + MARK.length));
      if (message) this.receive(message);
      else onOtherLine?.(line);
    });
  }

  get isOpen(): boolean {
    return !this.closedBy;
  }

  call<K extends keyof Remote & string>(
    method: K,
    params: Parameters<Remote[K]>[0],
    signal?: AbortSignal,
  ): Promise<ReturnType<Remote[K]>> {
    if (this.closedBy) return Promise.reject(this.closedBy);
    const id = ++this.lastId;
    const cancel = (): void => {
      this.send({ kind: 'cancel', id });
      this.receive({ kind: 'failure', id, message: 'The call was cancelled.' });
    };
    return new Promise<ReturnType<Remote[K]>>((resolve, reject) => {
      this.outgoing.set(id, { resolve, reject });
      this.send({ kind: 'call', id, method, params });
      signal?.addEventListener('abort', cancel);
      if (signal?.aborted) cancel();
    }).finally(() => signal?.removeEventListener('abort', cancel));
  }

  /** A call that wants no answer. */
  notify<K extends keyof Remote & string>(method: K, params: Parameters<Remote[K]>[0]): void {
    this.send({ kind: 'notice', method, params });
  }

  /** Fails every call, in flight or yet to come, and withdraws those being answered. */
  close(reason: Error): void {
    this.closedBy = reason;
    for (const call of this.outgoing.values()) call.reject(reason);
    for (const answering of this.incoming.values()) answering.abort();
    this.outgoing.clear();
  }

  private send(message: Message): void {
    if (!this.closedBy) this.output.write(`${MARK}${JSON.stringify(message)}\n`);
  }

  private receive(message: Message): void {
    switch (message.kind) {
      case 'notice':
        return void this.handlers[message.method]?.(message.params as never, NEVER);
      case 'call':
        return void this.answer(message.id, message.method, message.params);
      case 'cancel':
        return this.incoming.get(message.id)?.abort();
      case 'result':
        this.outgoing.get(message.id)?.resolve(message.value);
        break;
      case 'failure':
        this.outgoing.get(message.id)?.reject(errorFrom(message));
    }
    this.outgoing.delete(message.id);
  }

  private async answer(id: number, method: string, params: unknown): Promise<void> {
    const answering = new AbortController();
    this.incoming.set(id, answering);
    try {
      const value: unknown = await this.handlers[method]?.(params as never, answering.signal);
      this.send({ kind: 'result', id, value });
    } catch (error) {
      this.send({ kind: 'failure', id, message: messageOf(error), needs: needOf(error) });
    } finally {
      this.incoming.delete(id);
    }
  }
}

const NEVER = new AbortController().signal;

function errorFrom({ message, needs }: { message: string; needs?: Need }): Error {
  return needs ? new CodedError('spawn-unavailable', message, { needs }) : new Error(message);
}

function parse(json: string): Message | undefined {
  try {
    return JSON.parse(json) as Message;
  } catch {
    return undefined;
  }
}

/** Unlike `readline`, this leaves U+2028 alone, which JSON strings may hold. */
function forEachLine(input: Readable, onLine: (line: string) => void): void {
  let unfinished = '';
  input.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = unfinished + (lines[0] ?? '');
    unfinished = lines.pop() ?? '';
    lines.forEach(onLine);
  });
}
