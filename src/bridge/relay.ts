import { CodedError, toolErrorText } from '../platform/errors';
import type { Toolset } from './mcp';
import { callOverMcp, listOverMcp } from './mcp-client';

/** Whatever the variable says, the token never leaves this machine. */
const HOST_MCP_URL = /^(http:\/\/127\.0\.0\.1:\d+)\/mcp\/?$/;

/** The tools of the host at `mcpUrl`. It reads nothing of the repository. */
export function relayTo(mcpUrl: string, token: string | undefined): Toolset {
  const url = HOST_MCP_URL.exec(mcpUrl)?.[1];
  if (url === undefined || !URL.canParse(url)) {
    throw new CodedError(
      'invalid-argument',
      'TOWER_MCP_URL must be http://127.0.0.1:<port>/mcp. Correct it, or unset it to serve this repository.',
    );
  }
  if (!token) {
    throw new CodedError('not-authorized', "TOWER_MCP_URL needs a token. Put the agent's in TOWER_CALLER.");
  }
  const gone = (): never => {
    throw new CodedError(
      'spawn-unavailable',
      `No host answers at ${url}, so nothing was run. Ask the user to open the repository in the editor, or to run \`tower serve\`.`,
    );
  };
  return {
    list: async () => (await listOverMcp({ url, token })) ?? gone(),
    async call(name, args, signal, onProgress) {
      try {
        return (await callOverMcp({ url, token }, name, args, { signal, onProgress })) ?? gone();
      } catch (error) {
        return { text: toolErrorText(error), isError: true };
      }
    },
  };
}
