import { MCP_SERVER } from './runtime';

interface Bridge {
  url: string;
  token: string;
}

const json = (server: object): string =>
  `${JSON.stringify({ mcpServers: { [MCP_SERVER]: server } }, null, 2)}\n`;

function overHttp({ url, token }: Bridge): object {
  return { url: `${url}/mcp`, headers: { Authorization: `Bearer ${token}` } };
}

export function httpConfiguration(bridge: Bridge): string {
  return json({ type: 'http', ...overHttp(bridge) });
}

export function commandConfiguration(launcher: string, checkout: string): string {
  return json({ command: launcher, args: ['-C', checkout, 'mcp'] });
}

/** A row for DSH's patch file, with its values as JSON, which YAML reads as they are. */
export function dshConfiguration(bridge: Bridge): string {
  const config = { serverName: MCP_SERVER, transport: 'streamable-http', ...overHttp(bridge) };
  return [
    '- insert:',
    '    - id: tower-mcp',
    "      name: '@deepseek-ai/dsh-mcp-client'",
    '      config:',
    ...Object.entries(config).map(([key, value]) => `        ${key}: ${JSON.stringify(value)}`),
    '',
  ].join('\n');
}
