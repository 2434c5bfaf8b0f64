import type { FromPage, Requests, ToPage } from '../../src/views/ui/wire';

const editor = acquireVsCodeApi();
const send = (message: FromPage): void => editor.postMessage(message);

/** The page's line to its panel. Make one for each page. */
export class Host<Api extends Requests<Api>, Event = never, Saved = never> {
  private readonly waiting = new Map<
    string,
    { resolve(result: unknown): void; reject(error: Error): void }
  >();
  private readonly listeners = new Set<(event: Event) => void>();

  constructor() {
    window.addEventListener('message', ({ data }: MessageEvent<ToPage>) => this.receive(data));
    send({ type: 'ready' });
  }

  /** Rejects with the message of whatever the panel's handler threw. */
  request<Name extends keyof Api & string>(
    name: Name,
    ...[params]: Parameters<Api[Name]>
  ): Promise<ReturnType<Api[Name]>> {
    // Not a counter: a reply meant for the page before it was reloaded must match nothing.
    const id = crypto.randomUUID();
    return new Promise((resolve, reject) => {
      this.waiting.set(id, { resolve, reject });
      send({ type: 'request', id, name, params });
    });
  }

  /** Returns a function that stops listening, as `useEffect` wants. */
  onEvent(listener: (event: Event) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** What the page saved before it was hidden or the window was reloaded. */
  get saved(): Saved | undefined {
    return editor.getState() as Saved | undefined;
  }

  save(state: Saved): void {
    editor.setState(state);
  }

  private receive(message: ToPage): void {
    if (message.type === 'event') {
      for (const listener of this.listeners) listener(message.event as Event);
      return;
    }
    const request = this.waiting.get(message.id);
    this.waiting.delete(message.id);
    if (message.type === 'reply') request?.resolve(message.result);
    else request?.reject(new Error(message.message));
  }
}
