import {
  type AgentCapabilities,
  type ClientContext,
  type McpServer,
  type NewSessionResponse,
  PROTOCOL_VERSION,
} from '@agentclientprotocol/sdk';
import type { ConversationRequest } from '../runtime';
import { MCP_SERVER } from './permissions';

type Session = Pick<NewSessionResponse, 'sessionId' | 'configOptions'>;

/** Greets the agent and opens the session that the request describes. Returns its id. */
export async function startSession(
  agent: ClientContext,
  request: ConversationRequest,
  cliPath: string,
): Promise<string> {
  const { agentCapabilities: able = {} } = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  const place = { cwd: request.cwd, mcpServers: mcpServersFor(request, able, cliPath) };
  let session: Session;
  if (request.resume) session = await reopen(agent, able, { ...place, sessionId: request.id });
  else session = await agent.request('session/new', place);
  if (request.model) await chooseModel(agent, session, request.model);
  return session.sessionId;
}

async function reopen(
  agent: ClientContext,
  able: AgentCapabilities,
  params: { cwd: string; mcpServers: McpServer[]; sessionId: string },
): Promise<Session> {
  const { sessionId } = params;
  if (able.sessionCapabilities?.resume) {
    return { ...(await agent.request('session/resume', params)), sessionId };
  }
  if (able.loadSession) return { ...(await agent.request('session/load', params)), sessionId };
  throw new Error('it cannot resume a conversation, so spawn a new worker with `takeover`');
}

function mcpServersFor(
  { tools }: ConversationRequest,
  able: AgentCapabilities,
  cliPath: string,
): McpServer[] {
  if (!tools) return [];
  const { url, token } = tools.mcp;
  if (able.mcpCapabilities?.http) {
    return [
      { type: 'http', name: MCP_SERVER, url, headers: [{ name: 'Authorization', value: `Bearer ${token}` }] },
    ];
  }
  const env = [
    { name: 'ELECTRON_RUN_AS_NODE', value: '1' },
    { name: 'TOWER_CALLER', value: token },
  ];
  return [{ name: MCP_SERVER, command: process.execPath, args: [cliPath, 'mcp'], env }];
}

async function chooseModel(
  agent: ClientContext,
  { sessionId, configOptions }: Session,
  model: string,
): Promise<void> {
  const option = configOptions?.find(({ category }) => category === 'model');
  if (option?.type !== 'select') throw new Error(`it offers no choice of model, so "${model}" cannot be set`);
  const choices = option.options.flatMap((entry) => ('options' in entry ? entry.options : [entry]));
  const choice = choices.find(({ value, name }) => value === model || name === model);
  if (!choice) {
    throw new Error(`it has no model "${model}", only ${choices.map(({ name }) => name).join(', ')}`);
  }
  await agent.request('session/set_config_option', { sessionId, configId: option.id, value: choice.value });
}
