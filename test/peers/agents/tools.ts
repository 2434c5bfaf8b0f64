import { call, type Reply } from '../../../scripts/scripted-model';

/** How a model calls the tools of one agent. */
export interface AgentTools {
  shell(command: string): Reply;
  write(path: string, content: string): Reply;
  tower(operation: string, args?: object): Reply;
}

const tower = (operation: string, args: object = {}) => call(`tower_${operation}`, args);
/** Codex's models have one tool, which runs JavaScript. */
const exec = (tool: string, input: unknown) =>
  call('exec', `text(await tools.${tool}(${JSON.stringify(input)}))`);

export const AGENTS = {
  claude: {
    shell: (command) => call('Bash', { command }),
    write: (file_path, content) => call('Write', { file_path, content }),
    tower,
  },
  codex: {
    shell: (cmd) => exec('exec_command', { cmd }),
    write: (path, content) =>
      exec('apply_patch', `*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch`),
    tower: (operation, args = {}) => exec(`mcp__tower__tower_${operation}`, args),
  },
  gemini: {
    shell: (command) => call('run_shell_command', { command }),
    write: (file_path, content) => call('write_file', { file_path, content }),
    tower,
  },
  opencode: {
    shell: (command) => call('bash', { command, description: 'Run a command' }),
    write: (filePath, content) => call('write', { filePath, content }),
    tower,
  },
} satisfies Record<string, AgentTools>;

export type AgentName = keyof typeof AGENTS;
export const AGENT_NAMES = Object.keys(AGENTS) as AgentName[];
