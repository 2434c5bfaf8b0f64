import * as z from 'zod';
import type { ToolResult } from '../agents/runtime';
import type { ScoutDispatcher } from '../scout/dispatcher';
import type { Caller } from '../tower/model/callers';
import { callTool, type McpTool, mcpToolsFor } from '../tower/tools';
import type { Tower } from '../tower/tower';
import { CallRoutes } from './call-routes';
import { type Handler, parseBody } from './exchange';
import { HttpError } from './guards';
import type { Toolset } from './mcp';
import type { McpRoute } from './mcp-http';

export interface Services {
  tower: Tower;
  /** The Scout of this process. It is asked for at each use. */
  scout?: () => Promise<ScoutDispatcher>;
}

export interface Routes {
  find(method: string, url: string, caller: Caller): Handler;
}

interface Route {
  isOpenToAgents?: boolean;
  methods: Partial<Record<string, Handler>>;
}

const toolCallSchema = z.object({ name: z.string(), arguments: z.unknown().optional() });

export function createRoutes(services: Services): Routes {
  const routes = new Map(Object.entries(routeTable(services)));
  return {
    find(method, url, caller) {
      const route = routes.get(url.replace(/\/?(\?.*)?$/, ''));
      if (!route) throw new HttpError(404, 'invalid-argument', 'There is no such route. MCP is at /mcp.');
      if (!route.isOpenToAgents && caller.role !== 'tower') {
        throw new HttpError(403, 'not-authorized', "This route needs the tower's token. Agents use /mcp.");
      }
      const handler = route.methods[method];
      if (handler) return handler;
      const allow = Object.keys(route.methods).join(', ');
      throw new HttpError(405, 'invalid-argument', `This route takes ${allow}.`, { allow });
    },
  };
}

function routeTable(services: Services): Record<string, Route> {
  const { tower, scout } = services;
  const calls = new CallRoutes(tower);
  let mcp: Promise<McpRoute> | undefined;
  return {
    '/mcp': {
      isOpenToAgents: true,
      methods: {
        POST: async (exchange) => {
          mcp ??= import('./mcp-http').then((module) => new module.McpRoute());
          await (await mcp).answer(exchange, toolsetOf(services, exchange.caller));
          return undefined;
        },
      },
    },
    '/tools': {
      isOpenToAgents: true,
      methods: {
        GET: async ({ caller }) => ({
          tools: (await toolsetOf(services, caller).list()).map(
            ({ annotations, outputSchema, ...tool }) => tool,
          ),
        }),
        POST: ({ caller, body, callerLeft }) => {
          const { name, arguments: args } = parseBody(toolCallSchema, body);
          return toolsetOf(services, caller).call(name, args, callerLeft);
        },
      },
    },
    '/config': { methods: { GET: () => tower.config() } },
    '/call': { methods: { POST: (exchange) => calls.call(exchange) } },
    '/cancel': { methods: { POST: (exchange) => calls.cancel(exchange) } },
    ...(scout && {
      '/rollout-scout': {
        methods: {
          GET: async () => (await scout()).state(),
          POST: async ({ body }) => (await scout()).dispatch(body),
        },
      },
    }),
  };
}

/** Scout spends and deletes, so its tools are for the tower alone. */
function toolsetOf({ tower, scout }: Services, caller: Caller): Toolset {
  const ownScout = caller.role === 'tower' ? scout : undefined;
  return {
    async list(): Promise<McpTool[]> {
      // A Scout that cannot start says so on its own route, and must not take Tower's tools with it.
      const dispatcher = await ownScout?.().catch(() => undefined);
      return [...(await mcpToolsFor(caller.role)), ...(dispatcher?.tools() ?? [])];
    },
    async call(name, args, signal, onProgress): Promise<ToolResult> {
      if (!name.startsWith('scout_')) return callTool(tower, name, args, caller, signal, onProgress);
      if (ownScout) return (await ownScout()).callTool(name, args);
      return { text: '[tower:not-authorized] Scout is not open to you. Ask the tower.', isError: true };
    },
  };
}
