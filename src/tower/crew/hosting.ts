import type { AgentRuntime, ToolBox } from '../../agents/runtime';
import { commandWords } from '../../platform/command-line';
import { CodedError } from '../../platform/errors';
import { step, type Step } from '../../platform/remedy';
import type { Config } from '../config/schema';
import type { Caller } from '../model/callers';

export type RuntimeName = 'dsh' | 'acp';

export interface HostOptions {
  runtimes: Partial<Record<RuntimeName, AgentRuntime>>;
  /** Where agents that speak MCP reach their tools. */
  mcpUrl: string;
  /** The missions that a person has just asked to run. Mail that came for them while nobody hosted wakes their agents. */
  wakesFor?: readonly string[];
}

export interface Hosting extends HostOptions {
  toolsOf(caller: Caller): Promise<Omit<ToolBox, 'mcp'>>;
}

export function runtimeFor({ runtimes }: Hosting, name: RuntimeName): AgentRuntime {
  const runtime = runtimes[name];
  if (runtime) return runtime;
  throw new CodedError(
    'spawn-unavailable',
    `This host cannot run ${name} agents. Choose another runtime, such as manual.`,
  );
}

export function commandFor(config: Config, name: RuntimeName): string[] | undefined {
  return commandWords(config[`agents.${name}.command`]);
}

export function noHost(...otherSteps: Step[]): CodedError {
  return new CodedError('spawn-unavailable', 'No host runs for this repository.', {
    steps: [step('Open it in the editor, or run `tower serve` in it.'), ...otherSteps],
  });
}
