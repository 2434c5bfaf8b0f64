import { join } from 'node:path';
import { CodedError } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { exists } from '../../platform/files';
import type { Catalog, Conversation, ConversationRequest, StoringRuntime } from '../runtime';
import { DshHost } from './dsh-host';
import type { DshLaunch } from './dsh-process';
import { dshHome } from './home';
import { DSH_SCRIPT } from './locate';

/** How the user wants DSH started. Everything is optional. */
export interface DshSettings {
  /** For Scout, and for a request that names no command. */
  command?: string[];
  /** Where Set Up DSH installs. A DSH there is used ahead of the one on PATH. */
  installFolder?: string;
  /** Used ahead of DSH's own credentials. */
  apiKey?: string;
}

export interface DshOptions {
  pluginPath: string;
  log: Log;
  env: NodeJS.ProcessEnv;
  /** Asked at each use, so a change needs no reload. */
  settings: () => DshSettings | Promise<DshSettings>;
}

export async function launchFor(
  { command, installFolder, apiKey }: DshSettings,
  env: NodeJS.ProcessEnv,
  pluginPath: string,
): Promise<DshLaunch> {
  const installed = installFolder && join(installFolder, DSH_SCRIPT);
  const usual = installed && (await exists(installed)) ? installed : 'dsh';
  return {
    command: command?.length ? command : [usual],
    env: apiKey ? { ...env, DEEPSEEK_API_KEY: apiKey } : env,
    pluginPath,
  };
}

/**
 * Runs every conversation in one DSH, started when first needed. Only another command or key starts
 * a second, so that a changed setting applies at once and interrupts nobody.
 */
export class DshRuntime implements StoringRuntime {
  readonly home: string;
  private readonly hosts = new Map<DshHost, string>();
  private disposed = false;

  constructor(private readonly options: DshOptions) {
    this.home = dshHome(options.env);
  }

  async open(request: ConversationRequest): Promise<Conversation> {
    const host = await this.host(request.command);
    this.refuseIfOpen(request.id);
    return host.open(request);
  }

  async catalog(): Promise<Catalog> {
    return (await this.host()).use((channel) => channel.call('catalog', null));
  }

  async list(cwd: string): Promise<string[]> {
    return (await this.host()).use((channel) => channel.call('list', { cwd }));
  }

  async delete(id: string, cwd: string): Promise<void> {
    const host = await this.host();
    this.refuseIfOpen(id);
    await host.use((channel) => channel.call('delete', { id, cwd }));
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await Promise.all([...this.hosts.keys()].map((host) => host.stop()));
  }

  private refuseIfOpen(id: string): void {
    if ([...this.hosts.keys()].some((host) => host.holds(id))) {
      throw new CodedError('workspace-busy', `Conversation ${id} is open. Close it first.`);
    }
  }

  private async host(requested?: string[]): Promise<DshHost> {
    const { pluginPath, log, env } = this.options;
    const settings = await this.options.settings();
    const command = requested?.length ? requested : settings.command;
    const launch = await launchFor({ ...settings, command }, env, pluginPath);
    if (this.disposed) throw new CodedError('spawn-unavailable', 'The host is shutting down.');

    const identity = JSON.stringify([launch.command, settings.apiKey]);
    for (const [host, started] of this.hosts) if (started === identity && host.usable) return host;

    const host = new DshHost(launch, log);
    this.hosts.set(host, identity);
    void host.ended.then(() => this.hosts.delete(host));
    return host;
  }
}
