import { realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { entryAt, isWithin } from '../../platform/files';
import type { ConversationRequest } from '../runtime';

/** The name under which an agent knows the bridge. */
export const MCP_SERVER = 'tower';

type Limits = Pick<ConversationRequest, 'access' | 'cwd' | 'tools'>;

/** ACP has no sandbox. This gives an agent that asks what DSH's sandbox would, and leaves the rest to a person. */
export async function judgePermission(
  call: ToolCallUpdate,
  limits: Limits,
): Promise<'allow' | 'deny' | 'ask'> {
  const { access, cwd } = limits;
  switch (call.kind) {
    case 'edit':
    case 'delete':
    case 'move':
      if (access !== 'write') return 'deny';
      return (await staysIn(cwd, call)) ? 'allow' : 'ask';
    case 'execute':
      return access === 'write' ? 'ask' : 'deny';
    default:
      if (isCallersTool(call, limits)) return 'allow';
      if (access === 'none') return 'deny';
      return (call.kind === 'read' || call.kind === 'search') && (await staysIn(cwd, call)) ? 'allow' : 'ask';
  }
}

/** The tool's own name where the agent gives one, since a title may be any text. */
export function toolNameOf({ name, title, _meta }: ToolCallUpdate): string {
  const stated = name ?? _meta?.toolName;
  return typeof stated === 'string' ? stated : (title ?? 'tool');
}

function isCallersTool(call: ToolCallUpdate, { tools }: Limits): boolean {
  const spellings = (tool: string): string[] => [
    tool,
    `mcp__${MCP_SERVER}__${tool}`,
    `${MCP_SERVER}_${tool}`,
    `${tool} (${MCP_SERVER} MCP Server)`,
  ];
  return tools?.list.some(({ name }) => spellings(name).includes(toolNameOf(call))) ?? false;
}

async function staysIn(folder: string, { locations, content }: ToolCallUpdate): Promise<boolean> {
  const diffs = content?.filter((part) => part.type === 'diff') ?? [];
  const paths = [...(locations ?? []), ...diffs].map(({ path }) => path);
  // A path that cannot be resolved, such as a broken link, may lead anywhere.
  const inside = await Promise.all(paths.map((path) => isWorkFile(folder, path).catch(() => false)));
  return paths.length > 0 && inside.every(Boolean);
}

async function isWorkFile(folder: string, path: string): Promise<boolean> {
  // After a link, `..` leads somewhere other than it seems to.
  if (path.split(/[\\/]/).includes('..')) return false;
  const [root, target] = await Promise.all([realpath(folder), realTarget(resolve(folder, path))]);
  return isWithin(root, target) && !relative(root, target).toLowerCase().split(sep).includes('.git');
}

/** Where a write would land, for a path whose last parts need not exist yet. */
async function realTarget(path: string): Promise<string> {
  if (dirname(path) === path || (await entryAt(path))) return realpath(path);
  return join(await realTarget(dirname(path)), basename(path));
}
