import { messageOf, toolErrorText } from '../../platform/errors';
import type { Agent, Command, Context, UserMessage } from '../dsh';
import { deliver } from '../releases';
import { userMessage } from '../shapes';
import { towerScript } from './copies';
import { harmlesslyAsync } from './faults';
import type { ModeTools } from './mode-tools';
import { Questions } from './questions';
import { NoHostError } from './remote-tower';
import { startHost } from './start-host';
import type { TowerMode } from './tower-mode';

export const COMMAND_HEAD = {
  name: 'tower',
  description: 'Split a goal among agents in parallel worktrees',
  input: { hint: '[on|off|serve|reload] [goal]', attachments: true },
};

const START_HOST = 'Start the host';

/** `reload` and `serve` count only by themselves, since a goal may well start with such a word. */
export function parseCommand(input: string): { action: 'on' | 'off' | 'reload' | 'serve'; text: string } {
  const line = input.trim();
  const alone = line.toLowerCase();
  if (alone === 'reload' || alone === 'serve') return { action: alone, text: '' };
  const [word = ''] = /^(on|off)(?=\s|$)/i.exec(line) ?? [];
  return { action: word.toLowerCase() === 'off' ? 'off' : 'on', text: line.slice(word.length).trim() };
}

export function towerCommand(
  context: Context,
  mode: TowerMode,
  tools: ModeTools,
  reload: () => Promise<string>,
): Command {
  /** By conversation, the `/tower` that found no host. `/tower serve` goes on with it. */
  const waiting = new Map<string, { message?: UserMessage }>();
  const questions = new Questions(context);

  async function turn(agent: Agent, action: 'on' | 'off', message?: UserMessage): Promise<string> {
    waiting.delete(agent.id);
    try {
      await (action === 'on' ? mode.enter(agent) : mode.exit(agent));
    } catch (error) {
      if (error instanceof NoHostError && towerScript()) {
        waiting.set(agent.id, { message });
        if (message) error.message += ' /tower serve goes on with this goal.';
      }
      throw error;
    }
    await tools.refresh(agent);
    if (message) deliver(agent, 'followup', message);
    return `Tower mode is ${action}.`;
  }

  async function serve(agent: Agent): Promise<string> {
    const isNew = await startHost(context, await mode.towerOf(agent));
    const news = isNew ? 'The Tower host runs until this DSH ends.' : 'A Tower host runs already.';
    const wish = waiting.get(agent.id);
    return wish ? `${news} ${await turn(agent, 'on', wish.message)}` : news;
  }

  /** DSH's page shows no command's result before a conversation's first turn. It does show a question. */
  async function followUp(agent: Agent, error: unknown): Promise<void> {
    if (error instanceof NoHostError && towerScript()) {
      const offer =
        'No Tower host runs for this repository. Start one? It runs the agents, until this DSH ends.';
      if ((await questions.ask(agent, offer, [START_HOST, 'Not now'])) !== START_HOST) return;
      await serve(agent).catch((failure: unknown) => questions.ask(agent, messageOf(failure), ['OK']));
    } else if (!agent.session.requestHeader()) {
      await questions.ask(agent, messageOf(error), ['OK']);
    }
  }

  return {
    ...COMMAND_HEAD,
    async handler({ agent, rawInput, attachments = [] }) {
      const { action, text } = parseCommand(rawInput);
      const message = text || attachments.length > 0 ? userMessage(text, attachments) : undefined;
      try {
        questions.withdraw(agent);
        if (action === 'reload') return { kind: 'success', text: await reload() };
        if (action === 'serve') return { kind: 'success', text: await serve(agent) };
        return { kind: 'success', text: await turn(agent, action, message) };
      } catch (error) {
        void harmlesslyAsync(() => followUp(agent, error));
        return { kind: 'error', text: toolErrorText(error) };
      }
    },
  };
}
