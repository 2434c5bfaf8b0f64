import { CodedError } from '../../platform/errors';
import type { Log } from '../../platform/events';
import type { Catalog, Conversation, ConversationRequest, StoringRuntime } from '../runtime';
import type { DshHost } from './dsh-host';
import type { DshProcess } from './dsh-process';
import { dshHome } from './home';
import type { DshLaunch, DshSettings } from './launch';
import { filesOfConversation } from './stored';

export interface DshOptions {
  pluginPath: string;
  log: Log;
  env: NodeJS.ProcessEnv;
  /** Asked at each use, so a change needs no reload. */
  settings: () => DshSettings | Promise<DshSettings>;
}

/**
 * Runs every conversation in one DSH, started when first needed. Only a changed setting, ours or DSH's,
 * starts a second, so that it applies to the next conversation and interrupts nobody.
 */
export class DshRuntime implements StoringRuntime {
  readonly home: string;
  private readonly hosts = new Map<DshHost, string>();
  private disposed = false;

  constructor(private readonly options: DshOptions) {
    this.home = dshHome(options.env);
  }

  async open(request: ConversationRequest): Promise<Conversation> {
    const launch = await this.launch(request.command);
    const copy = request.resume ? launch.fallback : undefined;
    if (!copy) return this.openIn(launch, request);

    // What the installed copy stored goes on there, unless the user's own DSH has continued it.
    const format = (await filesOfConversation(this.home, request.id))?.format;
    if (format === 'newer') return this.openIn(launch, request);
    if (await filesOfConversation(dshHome(copy.env), request.id)) return this.openIn(copy, request);
    return this.openIn(launch, request).catch((error: unknown) => {
      // The PyPI build of 0.2.1 cannot convert a log of the pinned release.
      if (format === 'pinned') return this.openIn(copy, request).catch(() => Promise.reject(error as Error));
      throw error;
    });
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

  /** Starts DSH, and says which one runs. */
  async describe(): Promise<Pick<DshProcess, 'home' | 'replaces'>> {
    const host = await this.host();
    return host.use(() => host.started);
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

  private async openIn(launch: DshLaunch, request: ConversationRequest): Promise<Conversation> {
    const host = await this.hostFor(launch);
    this.refuseIfOpen(request.id);
    return host.open(request);
  }

  private async launch(requested?: string[]): Promise<DshLaunch> {
    // Loaded late, here and below, because they bring the YAML library.
    const { launchFor } = await import('./launch');
    const { pluginPath, env } = this.options;
    const settings = await this.options.settings();
    const command = requested?.length ? requested : settings.command;
    return launchFor({ ...settings, command }, env, pluginPath);
  }

  private async host(): Promise<DshHost> {
    return this.hostFor(await this.launch());
  }

  private async hostFor(launch: DshLaunch): Promise<DshHost> {
    const [{ DshHost }, { settingsFor }] = await Promise.all([import('./dsh-host'), import('./overlay')]);
    const identity = JSON.stringify([launch.command, launch.env, launch.keys, await settingsFor(launch)]);
    if (this.disposed) throw new CodedError('spawn-unavailable', 'The host is shutting down.');

    for (const [host, started] of this.hosts) if (started === identity && host.usable) return host;

    const host = new DshHost(launch, this.options.log);
    this.hosts.set(host, identity);
    void host.ended.then(() => this.hosts.delete(host));
    return host;
  }
}
