import { realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import * as z from 'zod';
import { entryAt, isWithin } from '../../platform/files';
import { type ConversationRequest, MCP_SERVER, type PermissionRequest } from '../runtime';
import { describeInput } from '../tool-input';
import { ACP_PRESETS } from './presets';
import { pathsOf, type ToolCall } from './tool-calls';

export interface Limits extends Pick<ConversationRequest, 'access' | 'cwd' | 'tools'> {
  /** Tower's sandbox holds the agent and all that it starts. */
  isConfined?: boolean;
}

export type Verdict = 'allow' | 'deny' | 'ask';

const AGENT_SETTINGS = ACP_PRESETS.flatMap(({ projectSettings = [] }) => projectSettings);

/** Allows what is safe within the role, and leaves the rest to a person. */
export async function judgePermission(call: ToolCall, limits: Limits): Promise<Verdict> {
  const { access, cwd, isConfined, tools } = limits;
  const isCallersTool =
    (call.server ?? MCP_SERVER) === MCP_SERVER && tools?.list.some(({ name }) => name === call.name);
  if (isCallersTool) return 'allow';
  if (access === 'none') return 'deny';
  const beyondRole = access === 'write' ? 'ask' : 'deny';
  switch (actionOf(call)) {
    case 'write':
      if (access !== 'write') return 'deny';
      // An edit of an agent's settings would let it run commands without asking.
      return isConfined || (await staysIn(cwd, call, ['.git', ...AGENT_SETTINGS])) ? 'allow' : 'ask';
    case 'read':
      return isConfined || (await staysIn(cwd, call, ['.git'])) ? 'allow' : 'ask';
    case 'command':
    case 'fetch':
      return isConfined ? 'allow' : beyondRole;
    case 'think':
      return 'allow';
    case 'tool':
      return beyondRole;
  }
}

/** An agent's `kind` is believed only of its own tools. What another server's tool does, no sandbox can hold. */
function actionOf({ kind, server }: ToolCall): 'read' | 'write' | 'command' | 'fetch' | 'think' | 'tool' {
  if (server !== undefined) return 'tool';
  if (kind === 'edit' || kind === 'delete' || kind === 'move') return 'write';
  if (kind === 'read' || kind === 'search') return 'read';
  if (kind === 'execute') return 'command';
  return kind === 'fetch' || kind === 'think' ? kind : 'tool';
}

const commandInput = z.object({
  command: z.string(),
  cwd: z.string().optional(),
  workdir: z.string().optional(),
});

/** The call as a person is asked about it: with its command, or its paths. */
export function describeRequest(call: ToolCall, cwd: string): PermissionRequest {
  const { name, server, input, title } = call;
  const action = actionOf(call);
  const shell = action === 'command' ? commandInput.safeParse(input).data : undefined;
  if (shell) {
    // The same command in another folder is another request.
    const isInWorktree = resolve(cwd, shell.workdir ?? shell.cwd ?? '') === cwd;
    const subject = isInWorktree ? { kind: 'command' as const, value: shell.command } : undefined;
    return {
      title: 'Run a command',
      detail: describeInput(input, ['description', ...(subject ? ['cwd'] : [])]),
      subject,
    };
  }
  const paths = pathsOf(call).map((path) => (goesUp(path) ? path : resolve(cwd, path)));
  const [path] = paths;
  if ((action === 'read' || action === 'write') && path !== undefined) {
    const subject = paths.length === 1 && !goesUp(path) ? { kind: action, value: path } : undefined;
    return { title: action === 'read' ? 'Read' : 'Change', detail: paths.join('\n'), subject };
  }
  if (server === undefined) return { title: title ?? name, detail: describeInput(input) };
  const tool = `${server}: ${name}`;
  return { title: `Call ${tool}`, detail: describeInput(input), subject: { kind: 'tool', value: tool } };
}

async function staysIn(folder: string, call: ToolCall, except: string[]): Promise<boolean> {
  const paths = pathsOf(call);
  // A path that cannot be resolved, such as a broken link, may lead anywhere.
  const inside = await Promise.all(paths.map((path) => isWorkFile(folder, path, except).catch(() => false)));
  return paths.length > 0 && inside.every(Boolean);
}

/** After a link, `..` leads somewhere other than it seems to. */
function goesUp(path: string): boolean {
  return path.split(/[\\/]/).includes('..');
}

async function isWorkFile(folder: string, path: string, except: string[]): Promise<boolean> {
  if (goesUp(path)) return false;
  const [root, target] = await Promise.all([realpath(folder), realTarget(resolve(folder, path))]);
  const names = relative(root, target).toLowerCase().split(sep);
  return isWithin(root, target) && !names.some((name) => except.includes(name));
}

/** Where a write would land, for a path whose last parts need not exist yet. */
async function realTarget(path: string): Promise<string> {
  if (dirname(path) === path || (await entryAt(path))) return realpath(path);
  return join(await realTarget(dirname(path)), basename(path));
}
