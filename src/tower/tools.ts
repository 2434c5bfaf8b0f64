import * as z from 'zod';
import type { ToolDescription, ToolResult } from '../agents/runtime';
import { toolErrorText } from '../platform/errors';
import { isRecord } from '../platform/records';
import type { Result } from './calls/operation';
import type { Caller, Role } from './model/callers';
import { loadOperation, OPERATION_NAMES, type OperationName } from './registry';

/** MCP clients give up at 60 s. */
const PATIENCE_MS = 50_000;

interface Callable {
  call(
    name: string,
    args: unknown,
    caller: Caller,
    options: { signal?: AbortSignal; patienceMs?: number },
  ): Promise<Result>;
}

const listings = new Map<Role, Promise<ToolDescription[]>>();

export function toolsFor(role: Role): Promise<ToolDescription[]> {
  const tools = listings.get(role) ?? listTools(role);
  listings.set(role, tools);
  return tools;
}

async function listTools(role: Role): Promise<ToolDescription[]> {
  const tools = [];
  for (const name of OPERATION_NAMES) {
    if ((await loadOperation(name)).roles.includes(role)) tools.push(await describeTool(name, role));
  }
  return tools;
}

export async function describeTool(name: OperationName, role?: Role): Promise<ToolDescription> {
  const { description, input } = await loadOperation(name);
  const {
    $schema,
    required = [],
    ...schema
  } = z.toJSONSchema(input, {
    io: 'input',
    override: ({ jsonSchema }) => {
      // These say nothing to a model, and every call pays for them.
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      delete jsonSchema.minLength;
      delete jsonSchema.pattern;
    },
  });
  const hasOwnMission = role === 'worker' || role === 'reviewer';
  const needed = required.filter((key) => !(hasOwnMission && key === 'missionId'));
  const properties = Object.entries(schema.properties ?? {}).filter(
    ([, property]) => !(isRecord(property) && isOutOfReach(String(property.description), role)),
  );
  return {
    name: `tower_${name}`,
    description,
    inputSchema: {
      type: 'object',
      properties: Object.fromEntries(properties),
      ...(needed.length > 0 ? { required: needed } : {}),
    },
  };
}

/** A role is not shown the parameters that it would be refused. */
function isOutOfReach(description: string, role?: Role): boolean {
  if (role === undefined || role === 'editor') return false;
  if (description.startsWith('Editor only')) return true;
  if (description.startsWith('People only')) return role !== 'terminal';
  return description.startsWith('Tower only') && (role === 'worker' || role === 'reviewer');
}

/** An operation as a model sees it: JSON, or an error that starts with its code. */
export async function callTool(
  tower: Callable,
  name: string,
  args: unknown,
  caller: Caller,
  signal?: AbortSignal,
): Promise<ToolResult> {
  try {
    return {
      text: JSON.stringify(await tower.call(name, args, caller, { signal, patienceMs: PATIENCE_MS })),
      isError: false,
    };
  } catch (error) {
    return { text: toolErrorText(error), isError: true };
  }
}
