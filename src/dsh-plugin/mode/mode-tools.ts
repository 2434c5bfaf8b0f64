import * as z from 'zod';
import type { ToolDescription, ToolResult } from '../../agents/runtime';
import { CodedError, toolErrorText } from '../../platform/errors';
import type { Agent, Tool } from '../dsh';
import { dshTool } from '../shapes';
import { ConversationTools } from './conversation-tools';
import { refusalOfOtherTool, refusalOfOwnTool } from './tool-policy';
import type { Contact, TowerMode } from './tower-mode';

type Run = (agent: Agent, args: unknown, signal: AbortSignal) => Promise<ToolResult>;

const nothing = z.strictObject({});
const control = z.strictObject({
  action: z.enum(['enter', 'exit']).describe('Whether to enter or leave the mode.'),
  reason: z.string().min(1).describe('Why, in one sentence for the user.'),
});

/** This plugin's tools, and which conversation has which of them. */
export class ModeTools {
  private readonly tools = new Map<string, Tool>();
  private readonly conversations = new Map<Agent, ConversationTools>();
  private readonly closed = new WeakSet<Agent>();
  private disposed = false;

  constructor(
    private readonly mode: TowerMode,
    reload: () => Promise<string>,
  ) {
    this.own('tower_mode', 'Says whether this conversation is in Tower mode.', nothing, (agent) =>
      this.report(agent),
    );
    this.own(
      'tower_control',
      'Enters or leaves Tower mode, in which you split a goal among agents that work in parallel worktrees. Enter only if the user wants that.',
      control,
      async (agent, { action }) => {
        await mode[action](agent);
        return this.report(agent);
      },
    );
    this.own('tower_reload', "Reloads Tower's plugin, prompt and configuration.", nothing, async () => ({
      note: await reload(),
    }));
  }

  has(name: string): boolean {
    return this.tools.has(name);
  }

  /** Why a conversation may not use a tool, ours or another. Undefined where it may. */
  refusal(agent: Agent, name: string): string | undefined {
    return (this.has(name) ? refusalOfOwnTool : refusalOfOtherTool)(name, this.mode.modeAndSettingsOf(agent));
  }

  givenTo(agent: Agent): Tool[] {
    return this.conversations.get(agent)?.added ?? [];
  }

  /** Asks the host again, and gives the conversation the tools that it may use now. */
  async refresh(agent: Agent): Promise<Contact> {
    const contact = await this.mode.refresh(agent);
    if (this.disposed || this.closed.has(agent)) return contact;
    for (const tool of contact.tools) {
      this.define(tool, async (caller, args, signal) =>
        (await this.mode.towerOf(caller)).call(tool.name, args, signal),
      );
    }
    const { mode, settings } = this.mode.modeAndSettingsOf(agent);
    // A conversation with no Tower in reach is spared the tokens of tools that it cannot use.
    const offered = mode === 'on' || !contact.problem ? [...this.tools.values()] : [];
    const given = this.conversations.get(agent) ?? new ConversationTools(agent);
    this.conversations.set(agent, given);
    given.set(
      offered.filter(({ name }) => !this.refusal(agent, name)),
      mode === 'off' ? [] : settings['mode.denyTools'],
    );
    return contact;
  }

  /** For a conversation that DSH has closed, and whose registrations went with it. */
  forget(agent: Agent): void {
    this.closed.add(agent);
    this.conversations.delete(agent);
  }

  dispose(): void {
    this.disposed = true;
    for (const given of this.conversations.values()) given.clear();
  }

  private async report(agent: Agent): Promise<object> {
    const { problem } = await this.refresh(agent);
    const { mode, settings } = this.mode.modeAndSettingsOf(agent);
    const denyTools = mode === 'off' ? [] : settings['mode.denyTools'];
    return { mode: mode === 'on' ? 'on' : 'off', denyTools, problem };
  }

  private own<Input>(
    name: string,
    description: string,
    input: z.ZodType<Input>,
    run: (agent: Agent, args: Input) => Promise<object>,
  ): void {
    const { $schema, ...schema } = z.toJSONSchema(input);
    this.define({ name, description, inputSchema: { ...schema, type: 'object' } }, async (agent, args) => {
      const parsed = input.safeParse(args);
      if (!parsed.success) throw new CodedError('invalid-argument', z.prettifyError(parsed.error));
      return { text: JSON.stringify({ ok: true, ...(await run(agent, parsed.data)) }), isError: false };
    });
  }

  private define(tool: ToolDescription, run: Run): void {
    const definition = dshTool(tool, async (args, { agent, signal }) => {
      if (!agent) return { text: `${tool.name} needs a conversation.`, isError: true };
      return run(agent, args, signal).catch((error: unknown) => ({
        text: toolErrorText(error),
        isError: true,
      }));
    });
    this.tools.set(tool.name, definition);
  }
}
