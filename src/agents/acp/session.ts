import {
  type AgentCapabilities,
  type ClientContext,
  type InitializeResponse,
  type McpServer,
  type NewSessionRequest,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { version } from '../../../package.json';
import { type ConversationRequest, MCP_SERVER } from '../runtime';
import type { Launch } from './launch';
import { choicesOf, chooseModel, modelOf, optionIn, type Session } from './models';

const AUTH_REQUIRED = -32000;

/** What agents offer beyond the stable protocol. */
const EXTRAS = {
  steering: z.object({ _meta: z.object({ steering: z.object({ supported: z.literal(true) }) }) }),
  authStatus: z.object({ agentCapabilities: z.object({ auth: z.object({ status: z.object({}) }) }) }),
  title: z.object({
    agentCapabilities: z.object({ sessionCapabilities: z.object({ title: z.object({}) }) }),
  }),
};

export interface OpenSession {
  id: string;
  model?: string;
  /** It was to be resumed, and could not be. */
  isReplacement: boolean;
  can: Record<'takeInstructions' | 'resume' | 'close' | 'steer' | 'rename', boolean>;
}

class SignedOut extends Error {}

export function isSignedOut(error: unknown): boolean {
  return error instanceof SignedOut || (error instanceof RequestError && error.code === AUTH_REQUIRED);
}

/** Greets the agent, and opens the session that the request describes, in the mode of its role. */
export async function startSession(
  agent: ClientContext,
  request: ConversationRequest,
  launch: Launch,
  cliPath: string,
): Promise<OpenSession> {
  const greeting = await greet(agent);
  const able = greeting.agentCapabilities ?? {};
  const has = (extra: keyof typeof EXTRAS): boolean => EXTRAS[extra].safeParse(greeting).success;
  const can = {
    takeInstructions: Boolean(able.sessionCapabilities?.systemPrompt),
    resume: Boolean(able.sessionCapabilities?.resume ?? able.loadSession),
    close: Boolean(able.sessionCapabilities?.close),
    steer: has('steering'),
    rename: has('title'),
  };
  const { instructions: text } = request;
  const place: NewSessionRequest = {
    cwd: request.cwd,
    mcpServers: mcpServersFor(request, able, cliPath),
    ...(text &&
      can.takeInstructions && { systemPrompt: { mode: 'append', content: [{ type: 'text', text }] } }),
    _meta: launch.setup.sessionMeta,
  };
  const session = await signedIn(agent, greeting, launch, async () => {
    const resumed = request.resume && can.resume ? await reopen(agent, able, place, request.id) : undefined;
    return resumed ?? agent.request('session/new', place);
  });
  // Some agents open a session for anybody, and fail only at the first prompt.
  if (has('authStatus')) await assertSignedIn(agent);
  if (!request.model && (await launch.setup.isSignedOut?.(modelOf(session)))) throw new SignedOut();

  const wanted = request.model;
  const model =
    wanted && !launch.setup.hasModel
      ? await chooseModel(agent, session, wanted)
      : (wanted ?? modelOf(session));
  if (launch.setup.modes) await chooseMode(agent, session, launch.setup.modes);
  const id = session.sessionId;
  return { id, model, isReplacement: request.resume === true && id !== request.id, can };
}

/** Adds to the running turn, and says whether the agent took it. It never starts a turn. */
export async function steerSession(
  agent: ClientContext,
  session: OpenSession | undefined,
  text: string,
): Promise<boolean> {
  if (!session?.can.steer) return false;
  const params = {
    sessionId: session.id,
    prompt: [{ type: 'text', text }],
    _meta: { steering: { idleBehavior: 'promptRequired' } },
  };
  const answer: unknown = await agent.request('_session/steering', params).catch(() => undefined);
  return z.object({ outcome: z.literal('injected') }).safeParse(answer).success;
}

async function greet(agent: ClientContext): Promise<InitializeResponse> {
  const greeting = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: 'tower-scout', version },
  });
  if (greeting.protocolVersion === PROTOCOL_VERSION) return greeting;
  throw new Error(
    `it speaks version ${greeting.protocolVersion} of ACP, and Tower speaks ${PROTOCOL_VERSION}`,
  );
}

/** Only a key that the user has set is offered. Any other way to sign in would open a browser or need a terminal. */
async function signedIn(
  agent: ClientContext,
  { authMethods }: InitializeResponse,
  { preset, env }: Launch,
  open: () => Promise<Session>,
): Promise<Session> {
  try {
    return await open();
  } catch (error) {
    const { id: methodId = '', variables = [] } = preset?.keyMethod ?? {};
    const hasKey = variables.some((name) => env[name]) && authMethods?.some(({ id }) => id === methodId);
    if (!isSignedOut(error) || !hasKey) throw error;
    await agent.request('authenticate', { methodId });
    return open();
  }
}

async function assertSignedIn(agent: ClientContext): Promise<void> {
  const status: unknown = await agent.request('auth/status', {}).catch(() => undefined);
  if (z.object({ state: z.literal('unauthenticated') }).safeParse(status).success) throw new SignedOut();
}

/** Undefined where the agent no longer has the session, as when it was stopped before it had stored anything. */
async function reopen(
  agent: ClientContext,
  able: AgentCapabilities,
  place: NewSessionRequest,
  sessionId: string,
): Promise<Session | undefined> {
  const params = { ...place, sessionId };
  try {
    const session = await (able.sessionCapabilities?.resume
      ? agent.request('session/resume', params)
      : agent.request('session/load', params));
    return { ...session, sessionId };
  } catch (error) {
    if (error instanceof RequestError && !isSignedOut(error)) return undefined;
    throw error;
  }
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
    { name: 'TOWER_MCP_URL', value: url },
  ];
  return [{ name: MCP_SERVER, command: process.execPath, args: [cliPath, 'mcp'], env }];
}

async function chooseMode(agent: ClientContext, session: Session, wanted: string[]): Promise<void> {
  const { sessionId, modes } = session;
  const option = optionIn(session.configOptions, 'mode');
  const offered = option
    ? choicesOf(option).map(({ value }) => value)
    : modes?.availableModes.map(({ id }) => id);
  const mode = wanted.find((each) => offered?.includes(each));
  if (mode === undefined) throw new Error(`it has no mode "${wanted[0] ?? ''}", which this role needs`);
  if ((option?.currentValue ?? modes?.currentModeId) === mode) return;
  if (option) {
    await agent.request('session/set_config_option', { sessionId, configId: option.id, value: mode });
  } else await agent.request('session/set_mode', { sessionId, modeId: mode });
}
