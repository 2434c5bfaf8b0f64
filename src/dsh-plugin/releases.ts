/**
 * Everything that differs between DSH's releases once the plugin runs. Each function looks at what this DSH
 * offers, never at its version. What differs before DSH starts is in `agents/dsh/overlay.ts`.
 */
import { hasErrno } from '../platform/errors';
import type {
  Agent,
  AgentSetup,
  Assembly,
  Chunk,
  Context,
  ModelChoice,
  SessionHeader,
  Tool,
  ToolOutcome,
  UserMessage,
} from './dsh';
import { service } from './services';

/** Each release has some of these. `apply_patch` came with 0.2.2. */
export const WRITING_TOOLS = ['write', 'edit', 'apply_patch', 'bash', 'pwsh'];

/** Chunks are events of the log, and from 0.1.5 frames of a stream. If both come, the first source is heard. */
export function onChunk(agentContext: Context, listener: (chunk: Chunk) => void): void {
  let heard: 'log' | 'stream' | undefined;
  agentContext.on('session/event', (_session, event) => {
    if (event.type === 'assistant/chunk' && (heard ??= 'log') === 'log') listener(event.data.chunk);
  });
  agentContext.on('agent/assistant-stream', ({ frame: { chunk } }) => {
    if (chunk && (heard ??= 'stream') === 'stream') listener(chunk);
  });
}

/** A tool's result is the one block of a message, and from 0.1.7 the message itself. */
export function toolOutcomeOf(message: ToolOutcome | { content: [ToolOutcome] }): ToolOutcome {
  return 'toolCallId' in message ? message : message.content[0];
}

/** From 0.1.7 `settings` has no `get`. */
export function settingsOf(context: Context, namespace: string): unknown {
  const settings = context.get('settings');
  if (settings?.get) return settings.get(namespace);
  return settings?.describe?.().find(({ ns }) => ns === namespace)?.value;
}

/** Puts these keys ahead of DSH's own. The environment would not do: from 0.2.1 a saved key outranks it. */
export function preferKeys(context: Context, keys: Record<string, string>): void {
  const credentials = context.get('credentials');
  if (!credentials) return;
  const [resolve, describe] = [credentials.resolve.bind(credentials), credentials.describe.bind(credentials)];
  credentials.resolve = (name) =>
    keys[name] ? Promise.resolve({ value: keys[name], source: 'env' }) : resolve(name);
  credentials.describe = (name) => (keys[name] ? Promise.resolve({ configured: true }) : describe(name));
}

/**
 * The options that create or resume an agent with this model.
 *
 * 0.1.0 ignores the effort in `agentOptions`, and takes it from a listener. Releases with `agent.model` refuse a
 * listener that changes the effort, and resume with the recorded model unless another is selected.
 */
export function withModel(choice: ModelChoice, setUp: (agentContext: Context) => void): AgentSetup {
  const { reasoningEffort } = choice;
  return {
    agentOptions: choice,
    setup(agentContext, agent) {
      setUp(agentContext);
      if (agent?.model) agent.model.select(choice);
      else if (reasoningEffort) {
        agentContext.on('agent/request', async (_payload, next) => ({ ...(await next()), reasoningEffort }));
      }
    },
  };
}

/** Returns false where DSH is closing the conversation, which from 0.2.2 it reports by throwing. */
export function deliver(agent: Agent, how: 'followup' | 'inject', message: UserMessage): boolean {
  try {
    agent[how](message);
    return true;
  } catch (error) {
    if (hasErrno(error, 'AGENT_CLOSED')) return false;
    throw error;
  }
}

interface Revision {
  /** Whether a tool stays, and with it the prompt section that describes it. */
  keeps(toolName: string): boolean;
  added?: Tool[];
  /** New texts for sections, by name. */
  texts?: Record<string, string>;
}

/**
 * From 0.2.1-rc.3 the tools are fixed before the prompt is assembled, and the assembly has none to revise.
 * From 0.2.2 a section that is left out stays in force, so one is withdrawn by making it empty.
 */
export function reviseAssembly(assembly: Assembly, revision: Revision): Assembly {
  const { added = [], texts = {} } = revision;
  const sections = assembly.sections.map((section) => {
    const isWithdrawn =
      section.name.startsWith('tool:') && !revision.keeps(section.name.slice('tool:'.length));
    return { ...section, text: isWithdrawn ? '' : (texts[section.name] ?? section.text) };
  });
  if (!assembly.tools) return { ...assembly, sections };
  const tools = [
    ...assembly.tools.filter(({ name }) => revision.keeps(name)),
    ...added.map(({ name, description, parameters }) => ({ name, description, parameters })),
  ];
  return { ...assembly, sections, tools };
}

export interface StoredConversation extends SessionHeader {
  /** Its log. Undefined in a store that keeps no file for each conversation, such as SQLite. */
  path?: string;
  /** An older release stored it, and this one has to convert it. */
  isOlder?: boolean;
}

/** From 0.1.5 each header comes wrapped, and from 0.2.3 with the `location` that `locate` used to give. */
export async function storedConversations(context: Context): Promise<StoredConversation[]> {
  return (await service(context, 'sessionPersistence').list()).map((entry) => {
    const { header, location, formatStatus } = 'header' in entry ? entry : { header: entry };
    return {
      ...header,
      path: location?.path ?? expectedLogOf(context, header),
      isOlder: formatStatus === 'migration-required',
    };
  });
}

/** Where a conversation's log would be, without reading the store. Undefined where this DSH does not say. */
export function expectedLogOf(context: Context, header: SessionHeader): string | undefined {
  return service(context, 'sessionPersistence').locate?.(header)?.path;
}
