import { setImmediate as nextTurn } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { type Access, findHost } from '../bridge/client';
import { serveTools, type Toolset } from '../bridge/mcp';
import { callOverMcp, listOverMcp } from '../bridge/mcp-client';
import { relayTo } from '../bridge/relay';
import { watchingHost } from '../bridge/silence';
import { CodedError, toolErrorText } from '../platform/errors';
import type { OnProgress, Waiter } from '../platform/waiting';
import { type Caller, THE_TOWER, TOWER } from '../tower/model/callers';
import { callTool, mcpToolsFor } from '../tower/tools';
import type { Tower } from '../tower/tower';
import { callerOf, log, type Session, untilStopped } from './session';

/** Who the client is. It is settled anew at each request, since hosts restart and agents retire. */
interface Identity {
  caller(): Promise<Caller>;
  /** The token under which the host serves this client, if it has one. */
  tokenAt(host: Access): string | undefined;
}

export async function serveMcp(session: Session, as?: string): Promise<void> {
  const { tower } = session;
  const token = process.env.TOWER_CALLER;
  const identity = token && as === undefined ? holderOf(tower, token) : await named(tower, as);
  const server = await serveOnStreams(toolsetOf(tower, identity), () => session.leave());
  await untilStopped(session);
  await tower.dispose();
  await server.close();
}

/** For an agent in the sandbox, which cannot read Tower's state: the host does everything. */
export async function relayMcp(url: string, token: string | undefined): Promise<void> {
  const tools = relayTo(url, token);
  await new Promise<void>((resolve, reject) => void serveOnStreams(tools, resolve).catch(reject));
}

/** Calls `onEnd` once the client has closed its end, and has had every answer. */
async function serveOnStreams(tools: Toolset, onEnd: () => void): Promise<{ close(): Promise<void> }> {
  const unanswered = new Set<Promise<unknown>>();
  const track = <T>(answer: Promise<T>): Promise<T> => {
    unanswered.add(answer);
    return answer.finally(() => unanswered.delete(answer));
  };
  const server = await serveTools(
    {
      list: () => track(tools.list()),
      call: (...call) => track(tools.call(...call)),
    },
    new StdioServerTransport(),
  );
  // A script closes its end as soon as it has written, and still wants the answers.
  const finish = async (): Promise<void> => {
    do await Promise.allSettled([...unanswered]).then(() => nextTurn());
    while (unanswered.size > 0);
    onEnd();
  };
  process.stdin.once('end', () => void finish());
  return server;
}

function holderOf(tower: Tower, token: string): Identity {
  return {
    tokenAt: () => token,
    async caller() {
      const caller = await tower.callerWithToken(token);
      if (caller) return caller;
      throw new CodedError(
        'not-authorized',
        'The token in TOWER_CALLER is unknown, or its agent has retired.',
      );
    },
  };
}

async function named(tower: Tower, as?: string): Promise<Identity> {
  const { role, name } = await callerOf(tower, as);
  // An MCP client is an agent, and never gets what only a person may do.
  if (THE_TOWER.includes(role)) {
    return { caller: () => Promise.resolve(TOWER), tokenAt: (host) => host.token };
  }
  return {
    caller: () => (as === undefined ? stillInWorktree(tower, name) : tower.callerNamed(as)),
    tokenAt: () => undefined,
  };
}

async function stillInWorktree(tower: Tower, name: string): Promise<Caller> {
  const caller = await callerOf(tower).catch(() => undefined);
  if (caller?.role === 'worker') return caller;
  throw new CodedError(
    'not-authorized',
    `The worktree of ${name} is gone. Start \`tower mcp\` again elsewhere.`,
  );
}

/** The host's tools while there is one, which include Scout's and outlive this process; else our own. */
function toolsetOf(tower: Tower, identity: Identity): Toolset {
  const atHost = async <T>(waiter: Waiter, ask: (access: Access) => Promise<T>): Promise<T | undefined> => {
    const host = await findHost(tower.repository.stateDir, waiter);
    const token = host && identity.tokenAt(host);
    return host && token ? watchingHost(host, waiter, () => ask({ url: host.url, token })) : undefined;
  };
  const logWaits: OnProgress = (text, kind) => kind === 'wait' && log(text);
  return {
    list: async () =>
      (await atHost({ onProgress: logWaits }, listOverMcp)) ?? mcpToolsFor((await identity.caller()).role),
    async call(name, args, signal, tellClient) {
      const onProgress: OnProgress = (...progress) => {
        logWaits(...progress);
        tellClient?.(...progress);
      };
      try {
        const answer = await atHost({ signal, onProgress }, (access) =>
          callOverMcp(access, name, args, { signal, onProgress }),
        );
        return answer ?? (await callTool(tower, name, args, await identity.caller(), signal, onProgress));
      } catch (error) {
        return { text: toolErrorText(error), isError: true };
      }
    },
  };
}
