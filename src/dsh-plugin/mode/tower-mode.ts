import type { ToolDescription } from '../../agents/runtime';
import { CodedError, messageOf } from '../../platform/errors';
import type { Agent, Context } from '../dsh';
import { storedConversations } from '../releases';
import { service } from '../services';
import { report } from './faults';
import type { Modes, ModeStore } from './mode-store';
import { DEFAULT_SETTINGS, type ModeSettings, RemoteTower } from './remote-tower';
import type { ModeAndSettings } from './tool-policy';
import { Waker } from './waker';

/** What a look at a conversation's repository found. */
export interface Contact {
  tools: ToolDescription[];
  /** Why its Tower cannot be used just now. */
  problem?: string;
}

/** Which conversations are the tower, and what follows from that for each. */
export class TowerMode {
  private readonly towers = new Map<string | undefined, RemoteTower>();
  private readonly settings = new Map<string | undefined, ModeSettings>();
  private readonly wakers = new Map<string, Waker>();
  private readonly undelivered = new Map<string, unknown[]>();
  private disposed = false;

  constructor(
    private readonly context: Context,
    private readonly store: ModeStore,
  ) {}

  async towerOf({ session }: Agent): Promise<RemoteTower> {
    const { cwd } = session.header;
    const tower = this.towers.get(cwd) ?? (await RemoteTower.at(cwd ?? process.cwd()));
    this.towers.set(cwd, tower);
    return tower;
  }

  modeAndSettingsOf(agent: Agent): ModeAndSettings {
    const { cwd, origin, parentSession } = agent.session.header;
    const settings = this.settings.get(cwd) ?? DEFAULT_SETTINGS;
    if (this.store.known.has(agent.id)) return { mode: 'on', settings };
    const parent =
      origin === 'subagent' && parentSession && service(this.context, 'agents').get(parentSession);
    const above = parent ? this.modeAndSettingsOf(parent) : undefined;
    return above && above.mode !== 'off' ? { ...above, mode: 'under' } : { mode: 'off', settings };
  }

  /** Reads the stored mode and the host's settings again. Without a host, the last settings stay in force. */
  async refresh(agent: Agent): Promise<Contact> {
    try {
      const modes = await this.store.read().catch((error: unknown) => {
        // After a restart nothing else would say why a conversation is no longer in the mode.
        report(error);
        throw error;
      });
      const isOn = modes.has(agent.id);
      if (!isOn) this.release(agent.id);
      const tower = await this.towerOf(agent);
      if (isOn) this.take(agent, tower);
      this.settings.set(agent.session.header.cwd, await tower.settings());
      return { tools: isOn ? await tower.tools() : [] };
    } catch (error) {
      return { tools: [], problem: messageOf(error) };
    }
  }

  async enter(agent: Agent): Promise<void> {
    const tower = await this.towerOf(agent);
    const settings = await tower.settings();
    this.settings.set(agent.session.header.cwd, settings);
    await this.store.update(async (modes) => {
      if (modes.has(agent.id)) return;
      if (settings['mode.workspaceLock']) await this.refuseIfTaken(modes, tower.stateDir);
      modes.set(agent.id, { stateDir: tower.stateDir, since: new Date().toISOString() });
    });
    this.release(agent.id);
    this.take(agent, tower);
  }

  /** A paused goal stays paused: going on with it is for the user to decide. */
  async exit(agent: Agent): Promise<void> {
    await this.store.update((modes) => modes.delete(agent.id));
    this.release(agent.id);
  }

  wakerOf(id: string): Waker | undefined {
    return this.wakers.get(id);
  }

  release(id: string): void {
    this.wakers.get(id)?.dispose();
    this.wakers.delete(id);
  }

  dispose(): void {
    this.disposed = true;
    for (const id of this.wakers.keys()) this.release(id);
  }

  private take(agent: Agent, tower: RemoteTower): void {
    // A goal would start turns of its own, and compete with the missions.
    const goals = this.context.get('goals');
    const goal = goals?.get(agent);
    if (goal?.phase === 'active') goals?.pause(agent, { id: goal.id, revision: goal.revision });

    if (this.wakers.has(agent.id) || this.disposed) return;
    const undelivered = this.undelivered.get(agent.id) ?? [];
    this.undelivered.set(agent.id, undelivered);
    this.wakers.set(agent.id, new Waker(agent, tower, undelivered));
  }

  private async refuseIfTaken(modes: Modes, stateDir: string): Promise<void> {
    // A conversation that was deleted could never give the lock back.
    const stored = new Set((await storedConversations(this.context)).map(({ id }) => id));
    for (const [id, mode] of modes) {
      if (mode.stateDir !== stateDir || !(stored.has(id) || service(this.context, 'agents').get(id))) {
        continue;
      }
      const advice = 'Run /tower off there, or turn off `mode.workspaceLock`.';
      throw new CodedError('workspace-busy', `Conversation ${id} is the tower of this repository. ${advice}`);
    }
  }
}
