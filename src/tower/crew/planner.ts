import { randomUUID } from 'node:crypto';
import type { ConversationEvent, Usage } from '../../agents/runtime';
import { CodedError, messageOf } from '../../platform/errors';
import { whenAborted } from '../../platform/events';
import { phrase } from '../../platform/phrase';
import type { Caller } from '../model/callers';
import { chooseBase } from '../runtime/base';
import type { Consultation, Context } from '../runtime/context';
import { agentEnvironment } from '../worktrees/environment';
import { inThrowawayWorktree } from '../worktrees/throwaway';
import { rolePrompt } from './briefing';
import type { Choice } from './choice';
import type { Hosting } from './hosting';
import { openConversation } from './open-conversation';
import { LastWords } from './passages';
import { spendOnPlanning } from './spending';
import { describeRetry, describeToolCall } from './transcript';
import type { TurnEnd } from './turns';

export interface Planner {
  caller: Caller;
  token: string;
  choice: Choice;
  hasPlan: () => boolean;
}

/** Runs one turn of a read-only agent on the base, in a worktree that is removed afterwards. */
export async function runPlanner(
  context: Context,
  hosting: Hosting,
  planner: Planner,
  prompt: string,
): Promise<Omit<Consultation, 'plan'>> {
  const base = (await context.store.read()).state.base ?? (await chooseBase(context));
  const { commit } = await context.history.baseTip(base);
  return inThrowawayWorktree(context, 'planner', commit, (cwd) =>
    consult(context, hosting, planner, cwd, prompt),
  );
}

async function consult(
  context: Context,
  hosting: Hosting,
  { caller, token, choice, hasPlan }: Planner,
  cwd: string,
  prompt: string,
): Promise<Omit<Consultation, 'plan'>> {
  const { config, signal, clock } = context;
  const turn = new PlannerTurn(context, choice);
  const { conversation, warnings } = await openConversation(context, hosting, config, choice, {
    id: randomUUID(),
    cwd,
    access: 'read',
    instructions: await rolePrompt(context, 'planner'),
    env: agentEnvironment(context, caller.name, { path: cwd, port: 0 }),
    maxCost: config['spawn.maxCost'] ?? undefined,
    tools: { ...(await hosting.toolsOf(caller)), mcp: { url: hosting.mcpUrl, token } },
    onEvent: (event) => turn.take(event),
  });
  const stopListening = whenAborted(signal, () => turn.finish({ type: 'turn-end', outcome: 'aborted' }));
  const longest = config['spawn.maxTurnMs'];
  const clearDeadline =
    longest === null ? undefined : clock.after(longest, () => turn.stopAt('spawn.maxTurnMs'));
  try {
    await conversation.rename('Tower planner').catch((error: unknown) => context.log(messageOf(error)));
    if (!signal.aborted) await conversation.prompt(prompt);
    const { outcome, error, needs } = await turn.ended;
    if (outcome !== 'error') return { lastWords: turn.words.text, warnings };
    // A plan that has been paid for is not thrown away.
    if (hasPlan()) {
      const warning = phrase('The planner did not finish: {0}. This is its last plan.', error ?? '');
      return { lastWords: turn.words.text, warnings: [...warnings, warning] };
    }
    throw new CodedError(
      'spawn-unavailable',
      `The planner failed: ${error ?? 'no reason given'}. Fix that, then try again.`,
      { needs },
    );
  } finally {
    stopListening();
    clearDeadline?.();
    await conversation.close();
    await turn.saved;
  }
}

/** Follows what a planner says and spends. It has no mission, so the caps hold for the one turn. */
class PlannerTurn {
  readonly ended: Promise<TurnEnd>;
  finish: (end: TurnEnd) => void = () => undefined;
  saved: Promise<unknown> = Promise.resolve();
  readonly words = new LastWords();
  private readonly spent = { tokens: 0, cost: 0 };
  private model?: string;

  constructor(
    private readonly context: Context,
    private readonly choice: Choice,
  ) {
    this.ended = new Promise((resolve) => (this.finish = resolve));
    this.model = choice.model;
  }

  take(event: ConversationEvent): void {
    this.words.take(event);
    if (event.type === 'turn-end') this.finish(event);
    if (event.type === 'usage') this.spend(event);
    if (event.type === 'tool-call') this.context.progress(describeToolCall(event));
    if (event.type === 'retry') this.context.progress(describeRetry(event));
  }

  stopAt(setting: string): void {
    this.finish({ type: 'turn-end', outcome: 'error', error: `It reached ${setting}` });
  }

  private spend(usage: Usage): void {
    const { config, store, caller, log } = this.context;
    const spender = { agent: this.choice.agent, model: (this.model = usage.model ?? this.model) };
    if (!usage.tokens && !usage.estimated && !usage.cost) return;
    this.saved = this.saved
      .then(() => store.update(caller.name, (ledger) => spendOnPlanning(ledger, spender, usage)))
      .catch((error: unknown) => log(messageOf(error)));
    this.spent.tokens += usage.tokens;
    this.spent.cost += usage.cost ?? 0;
    if (this.spent.tokens >= (config['spawn.maxTokens'] ?? Infinity)) this.stopAt('spawn.maxTokens');
    if (this.spent.cost >= (config['spawn.maxCost'] ?? Infinity)) this.stopAt('spawn.maxCost');
  }
}
