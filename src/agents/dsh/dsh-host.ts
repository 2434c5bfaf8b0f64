import { systemClock } from '../../platform/clock';
import { CodedError, messageOf } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { openSandbox, type Sandbox } from '../../platform/sandbox';
import { explainDenial } from '../denial';
import type { Conversation, ConversationEvent, ConversationRequest, PermissionRequest } from '../runtime';
import { type DshProcess, startDsh } from './dsh-process';
import type { DshLaunch } from './launch';

interface Open {
  request: ConversationRequest;
  phase: 'opening' | 'idle' | 'turn';
  sandbox?: Sandbox;
}

const IDLE_LIMIT_MS = 5 * 60_000;
const CLOSE_LIMIT_MS = 3000;

/** One DSH process, from its start to its end, with the conversations that are open in it. */
export class DshHost {
  /** Settles when the process has ended or could not start. */
  readonly ended: Promise<void>;
  readonly started: Promise<DshProcess>;
  private readonly conversations = new Map<string, Open>();
  private readonly stopping = new AbortController();
  private over = false;
  private callsInFlight = 0;
  private clearIdleTimer?: () => void;

  constructor(
    private readonly launch: DshLaunch,
    private readonly log: Log,
  ) {
    this.started = startDsh(
      launch,
      {
        event: ({ id, event }) => this.deliver(id, event),
        callTool: async ({ id, name, args }) =>
          (await this.conversations.get(id)?.request.tools?.call(name, args)) ?? {
            text: 'This conversation is closed.',
            isError: true,
          },
        approve: ({ id, request }, signal) => this.approve(id, request, signal),
      },
      this.stopping.signal,
    );
    this.ended = this.started.then(
      async ({ agent, replaces }) => {
        if (replaces) log(`The installed copy of DSH runs in place of your own. ${replaces}`);
        log(`DSH runs as process ${agent.pid}.`);
        const how = await agent.ended;
        const sandboxes = [...this.conversations.values()].flatMap(({ sandbox }) => sandbox ?? []);
        this.lose(how, agent.lastWords);
        await Promise.all(sandboxes.map((sandbox) => sandbox.close()));
      },
      () => void (this.over = true),
    );
  }

  get usable(): boolean {
    return !this.over && !this.stopping.signal.aborted;
  }

  holds(id: string): boolean {
    return this.conversations.has(id);
  }

  /** Runs calls to the plugin. A DSH that has had none for a while, and no conversation, is stopped. */
  async use<T>(calls: (channel: DshProcess['channel']) => Promise<T>): Promise<T> {
    this.clearIdleTimer?.();
    this.callsInFlight++;
    try {
      return await calls((await this.started).channel);
    } finally {
      if (--this.callsInFlight === 0 && this.conversations.size === 0 && this.usable) {
        this.clearIdleTimer = systemClock.after(IDLE_LIMIT_MS, () => void this.stop());
      }
    }
  }

  async open(request: ConversationRequest): Promise<Conversation> {
    const { command, tools, approve, onEvent, ...plain } = request;
    const { id, access, sandbox, env = {} } = request;
    const open: Open = { request, phase: 'opening' };
    this.conversations.set(id, open);
    await this.use(async (channel) => {
      try {
        // Only a writer has a shell.
        if (sandbox && access === 'write') open.sandbox = await openSandbox(sandbox, this.launch.env);
        const unset = Object.entries(env).flatMap(([name, value]) => (value === undefined ? name : []));
        await channel.call('open', {
          ...plain,
          unset,
          sandboxScript: open.sandbox?.script,
          tools: tools?.list ?? [],
        });
      } catch (error) {
        this.conversations.delete(id);
        await open.sandbox?.close();
        throw new CodedError('spawn-unavailable', messageOf(error), { cause: error });
      }
    });
    open.phase = 'idle';

    // After a loss the same id may be open again, and then belongs to another handle.
    const isOpen = (): boolean => this.conversations.get(id) === open;
    const whileOpen = async (calls: (channel: DshProcess['channel']) => Promise<void>): Promise<void> => {
      try {
        if (isOpen()) await this.use(calls);
      } catch (error) {
        // The `lost` event tells of a process that died meanwhile.
        if (isOpen() && (await this.started).channel.isOpen) throw error;
      }
    };
    return {
      id,
      // Where it gets none from Tower, it has a sandbox of its own.
      traits: { name: 'DSH', isSandboxed: true },
      prompt: async (text) => {
        if (!isOpen()) {
          throw new CodedError('spawn-unavailable', 'The conversation is closed. Open it again.');
        }
        open.phase = 'turn';
        await whileOpen((channel) => channel.call('prompt', { id, text }));
      },
      steer: (text) => whileOpen((channel) => channel.call('steer', { id, text })),
      cancel: () => whileOpen((channel) => channel.call('cancel', { id })),
      rename: (title) => this.use((channel) => channel.call('rename', { id, title })),
      close: () =>
        whileOpen(async (channel) => {
          await channel.call('close', { id });
          if (isOpen()) this.conversations.delete(id);
          await open.sandbox?.close();
        }),
    };
  }

  /** Gives DSH a moment to flush its logs, then ends it with everything that it started. */
  async stop(): Promise<void> {
    this.clearIdleTimer?.();
    this.stopping.abort();
    const dsh = await this.started.catch(() => undefined);
    if (!dsh || this.over) return;
    await Promise.allSettled(
      [...this.conversations.keys()].map((id) =>
        dsh.channel.call('close', { id }, AbortSignal.timeout(CLOSE_LIMIT_MS)),
      ),
    );
    await dsh.agent.stop();
    await this.ended;
  }

  private async approve(id: string, request: PermissionRequest, signal: AbortSignal): Promise<boolean> {
    const { allowed = false, reason } =
      (await this.conversations.get(id)?.request.approve?.(request, signal)) ?? {};
    if (!allowed && reason && !signal.aborted) {
      await this.use((channel) => channel.call('steer', { id, text: explainDenial(request, reason) }));
    }
    return allowed;
  }

  private deliver(id: string, event: ConversationEvent): void {
    const open = this.conversations.get(id);
    if (!open) return;
    if (event.type === 'turn-end') open.phase = 'idle';
    this.tell(open, event);
  }

  private tell({ request }: Open, event: ConversationEvent): void {
    try {
      request.onEvent(event);
    } catch (error) {
      // One listener's fault must not cost the other conversations their events.
      this.log(`A listener of conversation ${request.id} failed: ${messageOf(error)}`);
    }
  }

  private lose(how: string, lastWords: string): void {
    const reason = `DSH stopped: ${how}.`;
    this.log(this.usable ? `${reason}\n${lastWords}`.trim() : 'DSH was stopped.');
    this.over = true;
    this.clearIdleTimer?.();
    const lost = [...this.conversations.values()].filter(({ phase }) => phase !== 'opening');
    this.conversations.clear();
    const end: ConversationEvent = this.stopping.signal.aborted
      ? { type: 'turn-end', outcome: 'aborted' }
      : { type: 'turn-end', outcome: 'error', error: reason };
    for (const open of lost) {
      if (open.phase === 'turn') this.tell(open, end);
      this.tell(open, { type: 'lost', reason });
    }
  }
}
