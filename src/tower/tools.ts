import * as z from 'zod';
import type { ToolDescription, ToolResult } from '../agents/runtime';
import { toolErrorText } from '../platform/errors';
import type { McpTraits } from '../platform/mcp-traits';
import { isRecord } from '../platform/records';
import type { Voice } from '../platform/remedy';
import type { Follower } from './calls/jobs';
import { mcpTraits } from './calls/mcp-traits';
import { mayGive, type Operation, type Result } from './calls/operation';
import type { Caller, Role } from './model/callers';
import { loadOperation, type OperationName, operationsFor } from './registry';

export type McpTool = ToolDescription & McpTraits;

/** MCP clients give up at 60 s. */
const PATIENCE_MS = 50_000;

interface Callable {
  call(name: string, args: unknown, caller: Caller, options: Follower & { voice: Voice }): Promise<Result>;
}

/** Names the tool, and the parameters that make the difference. The action itself has the rest. */
export const TOOL_VOICE: Voice = {
  separator: ' ',
  instruct(sentence, { operation, arguments: { missionId, missionIds, ...others } }) {
    const parameters = Object.entries(others).map(([name, value]) =>
      ['status', 'role', 'runtime'].includes(name) ? `${name} "${String(value)}"` : name,
    );
    const how = parameters.length > 0 ? ` with ${parameters.join(', ')}` : '';
    return `${sentence.replace(/\.$/, '')} (tower_${operation}${how}).`;
  },
};

export const toolsFor = listing(describeTool);

export const mcpToolsFor = listing(async (name, role): Promise<McpTool> => ({
  ...(await describeTool(name, role)),
  ...mcpTraits(name, await loadOperation(name), role),
}));

/** Lists a role's operations, and remembers the list. */
function listing<Tool>(
  describe: (name: OperationName, role: Role) => Promise<Tool>,
): (role: Role) => Promise<Tool[]> {
  const lists = new Map<Role, Promise<Tool[]>>();
  return (role) => {
    const list =
      lists.get(role) ??
      operationsFor(role).then((names) => Promise.all(names.map((name) => describe(name, role))));
    lists.set(role, list);
    return list;
  };
}

export async function describeTool(name: OperationName, role?: Role): Promise<ToolDescription> {
  const operation = await loadOperation(name);
  const schema = z.toJSONSchema(operation.input, {
    io: 'input',
    override: ({ jsonSchema }) => {
      // These say nothing to a model, and every call pays for them.
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      delete jsonSchema.minLength;
      delete jsonSchema.pattern;
      // Gemini's API refuses this keyword, and a key is a string anyway.
      delete jsonSchema.propertyNames;
      const shown = Object.entries(jsonSchema.properties ?? {}).filter(
        ([parameter]) => role === undefined || mayGive(role, operation, parameter),
      );
      if (jsonSchema.properties) jsonSchema.properties = Object.fromEntries(shown);
    },
  });
  const { required = [], properties = {} } = withoutTypeLists(schema);
  const hasOwnMission = role === 'worker' || role === 'reviewer';
  const needed = required.filter((key) => !(hasOwnMission && key === 'missionId'));
  return {
    name: `tower_${name}`,
    description: operation.description + (await describeNext(operation, role)),
    inputSchema: {
      type: 'object',
      properties,
      ...(needed.length > 0 ? { required: needed } : {}),
    },
  };
}

/** `anyOf` is the one way to name several types that Gemini's, OpenAI's and Anthropic's APIs all take. */
function withoutTypeLists<Schema>(schema: Schema): Schema {
  return JSON.parse(JSON.stringify(schema), (_, node: unknown) => {
    if (!isRecord(node) || !Array.isArray(node.type)) return node;
    const { type: types, ...others } = node;
    return { ...others, anyOf: types.map((type: unknown) => ({ type })) };
  }) as Schema;
}

async function describeNext({ next = [] }: Operation, role?: Role): Promise<string> {
  const available: readonly string[] = role === undefined ? next : await operationsFor(role);
  const tools = next.filter((name) => available.includes(name)).map((name) => `tower_${name}`);
  return tools.length > 0 ? ` Next: ${tools.join(' or ')}.` : '';
}

/** An operation as a model sees it: JSON, or an error that starts with its code. */
export async function callTool(
  tower: Callable,
  name: string,
  args: unknown,
  caller: Caller,
  signal?: AbortSignal,
  onProgress?: Follower['onProgress'],
): Promise<ToolResult> {
  try {
    return {
      text: JSON.stringify(
        await tower.call(name, args, caller, {
          signal,
          onProgress,
          patienceMs: PATIENCE_MS,
          voice: TOOL_VOICE,
        }),
      ),
      isError: false,
    };
  } catch (error) {
    return { text: toolErrorText(error), isError: true };
  }
}
