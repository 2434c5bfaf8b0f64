import * as z from 'zod';
import type { ToolDescription, ToolResult } from '../../agents/runtime';
import { CodedError, toolErrorText } from '../../platform/errors';
import type { Agent, Context } from '../dsh';
import { service } from '../services';
import { dshTool } from '../shapes';
import type { TowerMode } from './tower-mode';

type Run = (agent: Agent, args: unknown, signal: AbortSignal) => Promise<ToolResult>;

const nothing = z.strictObject({});
const control = z.strictObject({
  action: z.enum(['enter', 'exit']).describe('Whether to enter or leave the mode.'),
  reason: z.string().min(1).describe('Why, in one sentence for the user.'),
});

/** The tools that this plugin has given DSH. They are global, and each conversation is shown its share. */
export class ModeTools {
  private readonly registered = new Map<string, { tool: ToolDescription; remove: () => void }>();

  constructor(
    private readonly context: Context,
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

  get all(): ToolDescription[] {
    return [...this.registered.values()].map(({ tool }) => tool);
  }

  has(name: string): boolean {
    return this.registered.has(name);
  }

  /** Takes over the host's tools, which an updated host may describe anew. */
  mirror(tools: ToolDescription[]): void {
    for (const tool of tools) {
      if (JSON.stringify(this.registered.get(tool.name)?.tool) === JSON.stringify(tool)) continue;
      this.register(tool, async (agent, args, signal) =>
        (await this.mode.towerOf(agent)).call(tool.name, args, signal),
      );
    }
  }

  private async report(agent: Agent): Promise<object> {
    const { problem } = await this.mode.refresh(agent);
    const { mode, settings } = this.mode.standingOf(agent);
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
    this.register({ name, description, inputSchema: { ...schema, type: 'object' } }, async (agent, args) => {
      const parsed = input.safeParse(args);
      if (!parsed.success) throw new CodedError('invalid-argument', z.prettifyError(parsed.error));
      return { text: JSON.stringify({ ok: true, ...(await run(agent, parsed.data)) }), isError: false };
    });
  }

  private register(tool: ToolDescription, run: Run): void {
    this.registered.get(tool.name)?.remove();
    const definition = dshTool(tool, async (args, { agent, signal }) => {
      if (!agent) return { text: `${tool.name} needs a conversation.`, isError: true };
      return run(agent, args, signal).catch((error: unknown) => ({
        text: toolErrorText(error),
        isError: true,
      }));
    });
    this.registered.set(tool.name, { tool, remove: service(this.context, 'tools').register(definition) });
  }
}
