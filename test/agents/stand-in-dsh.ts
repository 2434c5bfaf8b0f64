import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';

/**
 * A context with the shapes of newer DSH releases, written from their documentation: chunks come as frames,
 * stored headers are wrapped, the store has no file to delete, a message from a plugin is refused, and the
 * model is chosen through `agent.model`.
 */
export function standInDsh({ alsoLogsChunks = false } = {}) {
  const selected: object[] = [];
  const listeners: EventEmitter[] = [];
  const stored: { header: { id: string; cwd: string } }[] = [];
  const live = new Map();
  const created: { agentOptions: object }[] = [];
  const commands = new Map();

  async function create(options) {
    created.push(options);
    const events = new EventEmitter();
    listeners.push(events);
    const session = { header: { id: options.sessionId, cwd: options.meta.cwd } };
    const log = (type: string, data: object) => events.emit('session/event', session, { type, data });
    const agent = {
      id: options.sessionId,
      session,
      status: 'idle',
      followup({ source }) {
        assert.equal(source.kind, 'user');
        events.emit('agent/assistant-stream', { frame: { type: 'start' } });
        for (const chunk of [
          { type: 'reasoning-delta', text: 'Hm.' },
          { type: 'text-delta', text: 'Hello.' },
        ]) {
          events.emit('agent/assistant-stream', { frame: { type: 'chunk', chunk } });
          if (alsoLogsChunks) log('assistant/chunk', { chunk });
        }
        log('assistant/message', { usage: { inputTokens: 1, outputTokens: 2, cacheReadTokens: 4 } });
        log('turn/end', { reason: { kind: 'completed' } });
      },
      cancel() {},
      model: { select: (choice: object) => selected.push(choice) },
      whenIdle: async () => undefined,
    };
    options.setup({ ...context, on: (name, listener) => events.on(name, listener) }, agent);
    live.set(agent.id, agent);
    stored.push(session);
    return { agent, dispose: async () => live.delete(agent.id) };
  }

  const services: Record<string, Record<string, unknown>> = {
    agents: { create, resume: create, get: (id) => live.get(id), list: () => [...live.values()] },
    sessions: { flush: async () => undefined },
    sessionPersistence: { list: async () => stored },
    workspaceRegistry: { list: () => [] },
    tools: { register: () => () => undefined, get: () => undefined, restrict() {}, guard() {} },
    systemPrompt: { section() {}, variable() {} },
    permissionPresets: { set() {} },
    commands: { register: (command) => commands.set(command.name, command) },
    agentDefaultModel: { currentSelection: () => ({ provider: 'deepseek', model: 'deepseek-flash' }) },
    llm: {
      listProviders: () => [{ id: 'deepseek' }],
      listModels: async () => [{ id: 'deepseek-flash', name: 'Flash' }],
    },
  };
  const context = {
    get: (name: string) => services[name],
    on() {},
    effect() {},
    inject: (names: string[], start) => names.every((name) => services[name]) && start(context),
  };
  return { context, services, created, commands, selected, listeners };
}
