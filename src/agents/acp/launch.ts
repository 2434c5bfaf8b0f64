import { homedir } from 'node:os';
import { basename, parse } from 'node:path';
import { CodedError, hasErrno, messageOf } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { AgentProcess } from '../agent-process';
import { parseDshCommand, startDshForAcp } from '../dsh/acp-profile';
import { findProgram } from '../find-program';
import { AGENT_IDS, type ConversationRequest } from '../runtime';
import { installCommand } from './installed';
import { withOwnFiles } from './own-files';
import { applyPreset, leadsElsewhere } from './presets';
import type { AcpPreset, Setup } from './presets/preset';

export interface AcpOptions {
  env: NodeJS.ProcessEnv;
  log: Log;
  /** The `tower` command's script, which relays MCP for an agent that takes it on standard streams only. */
  cliPath: string;
}

/** An agent that has been started, and how. */
export interface Launch {
  agent: AgentProcess;
  preset?: AcpPreset;
  setup: Setup;
  env: NodeJS.ProcessEnv;
  /** DSH's sandbox holds only its tools, and it asks in order to leave that. Tower's holds the whole agent. */
  sandbox?: 'tower' | 'dsh';
}

const ADVICE = `Set \`agents.acp.command\` to an installed agent's command line, or to one of: ${AGENT_IDS.join(', ')}.`;

export async function startAgent(request: ConversationRequest, hostEnv: NodeJS.ProcessEnv): Promise<Launch> {
  if (!request.command?.length) {
    throw new CodedError('spawn-unavailable', `No ACP agent is chosen. ${ADVICE}`);
  }
  const { command: given, preset } = applyPreset(request.command);
  const [name = '', ...args] = given;
  const refuse = (why: string, advice = ADVICE): CodedError =>
    new CodedError('spawn-unavailable', `The ACP agent "${name}" ${why}. ${advice}`);
  const notFound = (): CodedError =>
    refuse(
      'was not found',
      preset && `Install it with \`${installCommand(preset)}\`, or choose another agent.`,
    );
  // Windows would look in the worktree first, and so run a file of that name from the mission's branch.
  const program = basename(name) === name ? await findProgram(name, hostEnv) : name;
  if (!program) throw notFound();
  const command = [program, ...args];
  const usersEnv = { ...hostEnv, ...request.env };
  try {
    const dsh = parseDshCommand(command);
    if (!dsh) return await startInRole(command, preset, request, usersEnv);
    return {
      agent: await startDshForAcp(dsh, request, usersEnv),
      preset,
      setup: {},
      env: usersEnv,
      sandbox: 'dsh',
    };
  } catch (error) {
    if (error instanceof CodedError) throw error;
    throw hasErrno(error, 'ENOENT') ? notFound() : refuse(`cannot be run (${messageOf(error)})`);
  }
}

async function startInRole(
  command: string[],
  preset: AcpPreset | undefined,
  { access, cwd, maxCost, model, sandbox }: ConversationRequest,
  usersEnv: NodeJS.ProcessEnv,
): Promise<Launch> {
  const home = usersEnv.HOME ?? homedir();
  const program = parse(command[0] ?? '').name;
  const confinement =
    sandbox && !leadsElsewhere(command)
      ? await withOwnFiles(sandbox, preset ?? program, usersEnv, home)
      : undefined;
  const isConfined = confinement !== undefined;
  const setup =
    (await preset?.setUp?.({ access, cwd, maxCost, model, home, env: usersEnv, isConfined })) ?? {};
  const env = { ...setup.defaults, ...usersEnv, ...setup.env };
  const agent = await AgentProcess.start([...command, ...(setup.args ?? [])], cwd, env, confinement);
  return { agent, preset, setup, env, sandbox: isConfined ? 'tower' : undefined };
}
