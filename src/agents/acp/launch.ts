import { basename } from 'node:path';
import { CodedError, hasErrno, messageOf } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { AgentProcess } from '../agent-process';
import { parseDshCommand, startDshForAcp } from '../dsh/acp-profile';
import { findProgram } from '../find-program';
import type { ConversationRequest } from '../runtime';
import { ACP_PRESETS, applyPreset } from './presets';

export interface AcpOptions {
  env: NodeJS.ProcessEnv;
  log: Log;
  /** The `tower` command's script, which relays MCP for an agent that takes it on standard streams only. */
  cliPath: string;
}

export async function startAgent(
  request: ConversationRequest,
  env: NodeJS.ProcessEnv,
): Promise<AgentProcess> {
  const presets = ACP_PRESETS.map(({ id }) => id).join(', ');
  const advice = `Set \`agents.acp.command\` to an installed agent's command line, or to one of: ${presets}.`;
  if (!request.command?.length) {
    throw new CodedError('spawn-unavailable', `No ACP agent is chosen. ${advice}`);
  }
  const preset = applyPreset(request.command);
  const [name = '', ...args] = preset.command;
  const refuse = (why: string): CodedError =>
    new CodedError('spawn-unavailable', `The ACP agent "${name}" ${why}. ${advice}`);
  // Windows would look in the worktree first, and so run a file of that name from the mission's branch.
  const program = basename(name) === name ? await findProgram(name, env) : name;
  if (!program) throw refuse('was not found');
  const command = [program, ...args];
  const variables = { ...preset.env, ...env, ...request.env };
  const dsh = parseDshCommand(command);
  try {
    return await (dsh
      ? startDshForAcp(dsh, request, variables)
      : AgentProcess.start(command, request.cwd, variables));
  } catch (error) {
    if (error instanceof CodedError) throw error;
    throw refuse(hasErrno(error, 'ENOENT') ? 'was not found' : `cannot be run (${messageOf(error)})`);
  }
}
