import { CodedError } from '../../platform/errors';
import { agentOfShell } from '../../tower/model/callers';
import { Tower } from '../../tower/tower';
import { type Flags, optionName } from './flags';
import type { Settings } from './settings-file';

export interface Surroundings {
  /** The checkout around the current folder, if there is one. */
  workspaceFolders: string[];
  /** Why the caller is taken for an agent. */
  agent?: string;
}

/** Tells an agent as `tower config set` does: by `--as`, by its shell, or by its worktree. */
export async function surroundings(as?: string): Promise<Surroundings> {
  const shell = agentOfShell(process.env);
  const named = as === undefined ? undefined : `With --as you are the agent ${as}.`;
  const agent = named ?? (shell && `This shell is ${shell}.`);
  // Scout needs neither a repository nor git.
  const tower = await Tower.open(process.cwd()).catch(() => undefined);
  if (!tower) return { workspaceFolders: [], agent };
  const { name, missionId } = await tower.callerAt(process.cwd()).finally(() => tower.dispose());
  return {
    workspaceFolders: [tower.repository.checkout],
    agent: agent ?? (missionId && `In this folder you are ${name}, the worker of ${missionId}.`),
  };
}

/** As with Scout's MCP tools, an agent needs the user's leave, changes no setting, and never sweeps. */
export function assertAgentMay(
  intent: 'spend' | 'delete',
  agent: string,
  flags: Flags,
  { values }: Settings,
): void {
  const refuse = (why: string): never => {
    throw new CodedError('not-authorized', `${agent} ${why}`);
  };
  if (intent === 'delete') refuse('Only a person may delete probes, from another terminal or in the editor.');
  if (flags.dryRun) return;
  // That includes --settings, since an agent could give itself leave in a file of its own.
  const given = Object.keys(flags).map(optionName);
  if (given.length > 0) {
    refuse(`An agent may run Scout only with the user's own settings, so without ${given.join(', ')}.`);
  }
  if (values.allowAgentControl !== true) {
    refuse(
      'Scout spends tokens, so a person must run it from another terminal, or turn on scout.allowAgentControl.',
    );
  }
}
