import { parse } from 'node:path';
import { NEWEST_TESTED_DSH } from '../dsh/advice';
import type { AgentId } from '../runtime';

export interface AcpPreset {
  /** As the only word of `agents.acp.command`, this stands for the whole command. */
  id: AgentId;
  name: string;
  command: string[];
  install: string;
  signIn: string;
  env?: Record<string, string>;
  /** The release that the tests run. The other presets have never been run. */
  tested?: string;
}

export const ACP_PRESETS: AcpPreset[] = [
  {
    id: 'qwen',
    name: 'Qwen Code',
    command: ['qwen', '--acp', '--approval-mode', 'default'],
    // Otherwise a prompt that is sent at once finds none of Tower's tools.
    env: { QWEN_CODE_LEGACY_MCP_BLOCKING: '1' },
    tested: '0.24.4',
    install: 'npm install -g @qwen-code/qwen-code',
    signIn: 'qwen',
  },
  {
    id: 'dsh',
    name: 'DSH 0.1.5+',
    command: ['dsh', '--profile', 'acp'],
    tested: NEWEST_TESTED_DSH,
    install: 'npm install -g @deepseek-ai/dsh',
    signIn: 'dsh web',
  },
  {
    id: 'claude',
    name: 'Claude Code',
    command: ['claude-agent-acp'],
    install: 'npm install -g @agentclientprotocol/claude-agent-acp',
    signIn: 'claude auth login',
  },
  {
    id: 'codex',
    name: 'Codex',
    command: ['codex-acp'],
    install: 'npm install -g @agentclientprotocol/codex-acp',
    signIn: 'codex login',
  },
  {
    id: 'gemini',
    name: 'Gemini CLI',
    command: ['gemini', '--acp'],
    install: 'npm install -g @google/gemini-cli',
    signIn: 'gemini',
  },
  {
    id: 'opencode',
    name: 'OpenCode',
    command: ['opencode', 'acp'],
    install: 'npm install -g opencode-ai',
    signIn: 'opencode auth login',
  },
];

/** A preset's variables also go with a command line of the user's own for the same program. */
export function applyPreset(command: string[]): Pick<AcpPreset, 'command' | 'env'> {
  const [program = ''] = command;
  const named = command.length === 1 && ACP_PRESETS.find(({ id }) => id === program);
  return (
    named || { command, env: ACP_PRESETS.find((preset) => preset.command[0] === parse(program).name)?.env }
  );
}
