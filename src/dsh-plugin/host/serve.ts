import type { Readable, Writable } from 'node:stream';
import { Channel } from '../../agents/dsh/channel';
import {
  type HostMethods,
  KEYS_VARIABLE,
  type PluginConfig,
  type PluginMethods,
} from '../../agents/dsh/protocol';
import { killTree, TREE_MARK } from '../../platform/process-tree';
import type { Context } from '../dsh';
import { isTowerModeOffered } from '../mode/copies';
import { preferKeys } from '../releases';
import { lackOf, type Needs } from '../services';
import { HostedConversation, type HostChannel } from './conversation';
import { catalogOf } from './models';
import { runningRelease } from './running-release';
import { shareSandbox } from './sandbox';
import { shareShellVariables } from './shell-variables';
import { Storage } from './storage';
import { runTrialTurn } from './trial-turn';

const NEEDS: Needs = {
  agents: ['create', 'resume', 'get', 'list'],
  sessions: ['flush'],
  sessionPersistence: ['list'],
  tools: ['register', 'get', 'restrict', 'guard'],
  systemPrompt: ['section', 'variable'],
  permissionPresets: ['set'],
  agentDefaultModel: ['currentSelection'],
  llm: ['listProviders', 'listModels'],
};

const FLUSH_LIMIT_MS = 3000;

/** Runs conversations for the host that started this DSH, and ends the process when that host is gone. */
export function serveHost(context: Context, config: PluginConfig): void {
  const closeAll = answerHost(context, process.stdin, process.stdout, config);
  // A broken pipe means that the host is gone, which the end of the input reports.
  process.stdout.on('error', () => undefined);
  process.stdin.once('close', () => {
    const limit = new Promise((resolve) => setTimeout(resolve, FLUSH_LIMIT_MS));
    void Promise.race([closeAll(), limit]).then(endOwnTree);
  });
}

/** Answers the host's calls on these streams. Returns a function that closes every conversation. */
export function answerHost(
  context: Context,
  input: Readable,
  output: Writable,
  config: PluginConfig = {},
): () => Promise<unknown> {
  const storage = new Storage(context, config.homes);
  const release = runningRelease(context);
  const conversations = new Map<string, HostedConversation>();
  const opened = (id: string): HostedConversation => {
    const conversation = conversations.get(id);
    if (!conversation) throw new Error(`Conversation ${id} is closed. Open it again.`);
    return conversation;
  };
  const close = async (id: string): Promise<void> => {
    const conversation = conversations.get(id);
    await conversation?.close();
    if (conversations.get(id) === conversation) conversations.delete(id);
  };

  const host: HostChannel = new Channel<HostMethods, PluginMethods>(input, output, {
    open: async (request) => {
      const open = (): Promise<HostedConversation> => HostedConversation.open(context, host, request);
      conversations.set(request.id, await (request.resume ? storage.reopen(request.id, open) : open()));
    },
    prompt: ({ id, text }) => opened(id).prompt(text),
    steer: ({ id, text }) => conversations.get(id)?.steer(text),
    cancel: ({ id }) => conversations.get(id)?.cancel(),
    rename: ({ id, title }) => opened(id).rename(title),
    close: ({ id }) => close(id),
    offersTowerMode: () => isTowerModeOffered(),
    trialTurn: () => runTrialTurn(context, storage),
    catalog: async () => ({ ...(await catalogOf(context)), canDelete: await storage.canDelete(), release }),
    list: ({ cwd }) => storage.list(cwd),
    delete: ({ id, cwd }) => storage.delete(id, cwd),
  });

  // The loader waits for `apply`, so `apply` must not wait for the loader.
  Promise.resolve(context.get('loader')?.await()).then(
    () => {
      shareShellVariables(context, (id) => conversations.get(id)?.shellVariables);
      shareSandbox(context, (id) => conversations.get(id)?.sandboxScript);
      const keys = JSON.parse(process.env[KEYS_VARIABLE] ?? '{}') as Record<string, string>;
      if (Object.keys(keys).length > 0) preferKeys(context, keys);
      host.notify('ready', { problem: lackOf(context, NEEDS) });
    },
    // DSH reports a failed start by itself, and exits.
    () => undefined,
  );
  return () => Promise.allSettled([...conversations.keys()].map(close));
}

async function endOwnTree(): Promise<never> {
  // This process must outlast the polite signal, to see that its children have gone too.
  process.removeAllListeners('SIGTERM').on('SIGTERM', () => undefined);
  await killTree({ pid: process.pid, mark: process.env[TREE_MARK] ?? '' });
  process.exit(0);
}
