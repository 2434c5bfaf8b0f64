import type { Channel } from '../../agents/dsh/channel';
import type { HostMethods, OpenRequest, PluginMethods } from '../../agents/dsh/protocol';
import type { ConversationEvent, PermissionRequest } from '../../agents/runtime';
import { describeInput } from '../../agents/tool-input';
import { isRecord } from '../../platform/records';
import type { AgentHandle, Context } from '../dsh';
import { deliver, withModel } from '../releases';
import { service } from '../services';
import { dshTool, userMessage } from '../shapes';
import { confineTools } from './confine';
import { Feed } from './feed';
import { chooseModel } from './models';

export type HostChannel = Channel<HostMethods, PluginMethods>;

/** One of the host's conversations, inside DSH. */
export class HostedConversation {
  private turn?: Promise<void>;
  private closing?: Promise<void>;

  private constructor(
    private readonly context: Context,
    private readonly handle: AgentHandle,
    private readonly feed: Feed,
    private readonly emit: (event: ConversationEvent) => void,
    readonly shellVariables: NodeJS.ProcessEnv,
    readonly sandboxScript: string | undefined,
  ) {}

  static async open(context: Context, host: HostChannel, request: OpenRequest): Promise<HostedConversation> {
    const { id, cwd, unset = [] } = request;
    const model = await chooseModel(context, request);
    const emit = (event: ConversationEvent): void => host.notify('event', { id, event });
    const feed = new Feed((event) => emit(event.type === 'usage' ? { ...event, model: model.model } : event));
    const setup = withModel(model, (agentContext) => {
      feed.listen(agentContext);
      confineTools(agentContext, request);
      forwardToHost(agentContext, host, request, feed);
      if (request.instructions) instruct(agentContext, request.instructions);
    });

    const agents = service(context, 'agents');
    const handle = await (request.resume
      ? agents.resume({ resumeSessionId: id, ...setup })
      : agents.create({ sessionId: id, meta: { cwd }, ...setup }));
    try {
      const preset = request.access === 'write' ? 'workspace-write' : 'read-only';
      service(context, 'permissionPresets').set(handle.agent.session, preset);
    } catch (error) {
      await handle.dispose();
      throw error;
    }
    const variables = { ...Object.fromEntries(unset.map((name) => [name, undefined])), ...request.env };
    return new HostedConversation(context, handle, feed, emit, variables, request.sandboxScript);
  }

  prompt(text: string): void {
    if (this.turn && !this.closing) throw new Error('A turn is running. Wait for its end, or cancel it.');
    if (this.closing || !deliver(this.handle.agent, 'followup', userMessage(text))) {
      throw new Error('The conversation is closed. Open it again.');
    }
    this.turn = this.reportTurnEnd();
  }

  steer(text: string): void {
    if (this.handle.agent.status === 'running') deliver(this.handle.agent, 'inject', userMessage(text));
  }

  cancel(): void {
    this.handle.agent.cancel({ kind: 'user' });
  }

  async rename(title: string): Promise<void> {
    await service(this.context, 'sessionTitle').rename(this.handle.agent.session, title);
  }

  close(): Promise<void> {
    return (this.closing ??= this.release());
  }

  private async release(): Promise<void> {
    this.cancel();
    await this.turn;
    try {
      await this.flush();
    } finally {
      await this.handle.dispose();
    }
  }

  /** Waits for idle, not for DSH's own event, so that the host may prompt again as soon as it hears. */
  private async reportTurnEnd(): Promise<void> {
    // A log that cannot be written is reported by `close`; the turn has ended either way.
    await this.handle.agent
      .whenIdle()
      .then(() => this.flush())
      .catch(() => undefined);
    this.turn = undefined;
    this.emit(this.feed.takeTurnEnd());
  }

  private flush(): Promise<void> {
    return service(this.context, 'sessions').flush(this.handle.agent.session);
  }
}

/** Sends calls of the caller's tools, and requests to leave the sandbox, to the host. */
function forwardToHost(
  agentContext: Context,
  host: HostChannel,
  { id, tools }: OpenRequest,
  feed: Feed,
): void {
  for (const tool of tools) {
    service(agentContext, 'tools').register(
      dshTool(tool, (args, { signal }) => host.call('callTool', { id, name: tool.name, args }, signal)),
    );
  }
  agentContext.on(
    'approval/request',
    async ({ toolName, callId, reason, signal }) => {
      // The reason repeats what these arguments say.
      const detail = describeInput(feed.inputOf(callId), [
        'justification',
        'sandbox_permissions',
        'description',
      ]);
      const subject = subjectOf(toolName, feed.inputOf(callId));
      const request = { title: reason ? `${toolName}: ${reason}` : toolName, detail, subject };
      const approved = await host.call('approve', { id, request }, signal).catch(() => false);
      return approved ? 'allowed-once' : 'rejected';
    },
    { prepend: true },
  );
}

/** Only a shell command in the worktree is named exactly enough to be allowed for good. */
function subjectOf(toolName: string, input: unknown): PermissionRequest['subject'] {
  if (toolName !== 'bash' || !isRecord(input) || input.workdir !== undefined) return undefined;
  return typeof input.command === 'string' ? { kind: 'command', value: input.command } : undefined;
}

/** A section is a template, so the text goes in through a variable, where braces mean nothing. */
function instruct(agentContext: Context, instructions: string): void {
  const prompt = service(agentContext, 'systemPrompt');
  prompt.variable('tower_instructions', () => instructions);
  prompt.section({ name: 'tower:instructions', order: 50, text: '{{tower_instructions}}' });
}
