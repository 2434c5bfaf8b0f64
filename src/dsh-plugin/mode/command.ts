import { toolErrorText } from '../../platform/errors';
import type { Command } from '../dsh';
import { userMessage } from '../shapes';
import type { TowerMode } from './tower-mode';

export const COMMAND_HEAD = {
  name: 'tower',
  description: 'Split a goal among agents in parallel worktrees',
  input: { hint: '[on|off|reload] [goal]' },
};

/** `reload` counts only by itself, since a goal may well start with that word. */
export function parseCommand(input: string): { action: 'on' | 'off' | 'reload'; text: string } {
  const line = input.trim();
  if (line.toLowerCase() === 'reload') return { action: 'reload', text: '' };
  const [word = ''] = /^(on|off)(?=\s|$)/i.exec(line) ?? [];
  return { action: word.toLowerCase() === 'off' ? 'off' : 'on', text: line.slice(word.length).trim() };
}

export function towerCommand(mode: TowerMode, reload: () => Promise<string>): Command {
  return {
    ...COMMAND_HEAD,
    async handler({ agent, rawInput }) {
      const { action, text } = parseCommand(rawInput);
      try {
        if (action === 'reload') return { kind: 'success', text: await reload() };
        await (action === 'on' ? mode.enter(agent) : mode.exit(agent));
      } catch (error) {
        return { kind: 'error', text: toolErrorText(error) };
      }
      if (text) agent.followup(userMessage(text));
      return { kind: 'success', text: `Tower mode is ${action}.` };
    },
  };
}
