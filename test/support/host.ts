import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { TextContent } from '@modelcontextprotocol/sdk/types.js';
import { hostLink } from '../../src/bridge/client';
import { type HostingOptions, seekHosting } from '../../src/bridge/hosting';
import type { OperationName } from '../../src/tower/registry';
import { Tower } from '../../src/tower/tower';
import type { Arguments } from './operation-types';
import { Folder } from './repository';
import { eventually, scratchFolder } from './scratch';

/** Stands for election in this process, as an editor window does. */
export async function openWindow(folder: string, options: Partial<HostingOptions> = {}) {
  const tower = await Tower.open(folder, { hostLink });
  const logged: string[] = [];
  const hosting = seekHosting({ tower, runtimes: {}, log: (line) => logged.push(line), ...options });
  const close = async () => {
    await tower.dispose();
    await hosting.dispose();
  };
  return { tower, hosting, logged, close };
}

export async function mcpOverHttp({ url, token }: { url: string; token: string }) {
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
  return client;
}

export async function toolNames(client: Client) {
  return (await client.listTools()).tools.map(({ name }) => name);
}

type ToolArguments<Tool> = Tool extends `tower_${infer Name extends OperationName}`
  ? Arguments<Name>
  : object;

/** A tool's JSON result, or `{error}` with its text. */
export function useTool<Tool extends `tower_${OperationName}` | `scout_${string}`>(
  client: Client,
  name: Tool,
  args?: ToolArguments<Tool>,
  options?: RequestOptions,
) {
  return useToolUntyped(client, name, args, options);
}

/** For a name or arguments that are wrong on purpose. */
async function useToolUntyped(client: Client, name: string, args = {}, options?: RequestOptions) {
  const result = await client.callTool({ name, arguments: args }, undefined, options);
  const [{ text }] = result.content as TextContent[];
  return result.isError ? { error: text } : JSON.parse(text);
}

/** One plain request. Unlike `fetch`, it may set any header. A header that is undefined is left out. */
export function ask({ url, token }, path: string, body?: string | object, extraHeaders = {}) {
  const all = { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...extraHeaders };
  const headers = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
  return new Promise<{ status?: number; text: string }>((resolve, reject) => {
    request(url + path, { method: body === undefined ? 'GET' : 'POST', headers, agent: false }, (response) =>
      text(response).then((answer) => resolve({ status: response.statusCode, text: answer }), reject),
    )
      .on('error', reject)
      .end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
}

/** A check command that runs until the test releases it, or its folder is removed. */
export function heldCheck() {
  const folder = new Folder(scratchFolder('held'));
  folder.write({
    'check.js': `const fs = require('fs');
      fs.appendFileSync(__dirname + '/runs', process.pid + '\\n');
      setInterval(() => (fs.existsSync(__dirname + '/released') || !fs.existsSync(__filename)) && process.exit(), 20);`,
  });
  const runs = () =>
    existsSync(join(folder.path, 'runs')) ? folder.read('runs').split('\n').filter(Boolean).map(Number) : [];
  return {
    config: { checks: { commands: [`"${process.execPath}" "${join(folder.path, 'check.js')}"`] } },
    /** The process id of each run so far. */
    runs,
    started: () => eventually('the check to start', () => runs()[0]),
    release: () => folder.write({ released: '' }),
  };
}
