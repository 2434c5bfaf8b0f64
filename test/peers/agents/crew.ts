import { join } from 'node:path';
import { type ModelRequest, ScriptedModel, type Step } from '../../../scripts/scripted-model';
import { hostLink } from '../../../src/bridge/client';
import { hasErrno } from '../../../src/platform/errors';
import { FileLock } from '../../../src/platform/lock';
import { serve } from '../../support/cli';
import { descendantsOf } from '../../support/dsh';
import { Folder } from '../../support/repository';
import { eventually } from '../../support/scratch';
import { TowerFixture } from '../../support/tower';
import { offlineAgents } from './offline';

const MOST_STEPS = 500;

/** A repository under `tower serve`, whose user has the four agents. Only their model is scripted. */
export class Crew {
  private constructor(
    readonly fixture: TowerFixture,
    readonly model: ScriptedModel,
    readonly home: Folder,
    private readonly env: NodeJS.ProcessEnv,
    public host: Awaited<ReturnType<typeof serve>>,
  ) {}

  static async start(
    files: Record<string, string> | undefined,
    config: object,
    change?: (user: Awaited<ReturnType<typeof offlineAgents>>) => void,
  ) {
    const model = await ScriptedModel.start();
    const user = await offlineAgents(model.url);
    change?.(user);
    const fixture = await TowerFixture.create(files, config, { hostLink });
    const unset = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
    const env = { ...unset, ...user.env };
    return new Crew(fixture, model, user.home, env, await serve(fixture.repo.path, { env }));
  }

  async restartHost(signal: NodeJS.Signals) {
    if (signal === 'SIGKILL') this.killAgents();
    await this.host.stop(signal);
    // A write shows before its lock is released, so a kill may leave the lock. Doctor would remove it.
    await new FileLock(join(this.fixture.stateDir.path, 'state.lock')).removeIfDead();
    this.host = await serve(this.fixture.repo.path, { env: this.env });
  }

  /**
   * As in a power cut, where the host learns nothing. Left to itself, Claude Code races with the end of its
   * sandbox, and stores its running cost only if it wins.
   */
  private killAgents() {
    this.host.child.kill('SIGSTOP');
    for (const pid of descendantsOf(this.host.child.pid!)) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch (error) {
        if (!hasErrno(error, 'ESRCH')) throw error;
      }
    }
  }

  /** Gives these replies in order to whoever has been told this text, also after a restart of the agent. */
  script(text: string, ...steps: Step[]) {
    const next = (request: ModelRequest) => {
      const step = steps.shift()!;
      return typeof step === 'function' ? step(request) : step;
    };
    const isDue = ({ prompt, tools }: ModelRequest) =>
      steps.length > 0 && tools.length > 0 && prompt.includes(text);
    this.model.when(isDue, ...Array(MOST_STEPS).fill(next));
  }

  /** The tokens that the model has reported to whoever has been told this text. */
  served(text = '') {
    return this.model.requestsFor(text).reduce((sum, { tokens }) => sum + tokens, 0);
  }

  lastRequestOf(text: string) {
    return this.model.requestsFor(text).at(-1)!;
  }

  async agent(name: string) {
    return (await this.fixture.must('roster')).roster.find((agent) => agent.name === name)!;
  }

  /** Waits until the agent is in this state, and returns it. */
  reaches(name: string, state: string) {
    return eventually(`${name} to be ${state}`, async () => {
      const agent = await this.agent(name);
      return agent?.state === state && agent;
    });
  }

  async transcript(name: string) {
    const missionId = name.split('-')[1].toUpperCase();
    const entries = await this.fixture.tower.transcript(missionId, name);
    return entries.map(({ kind, tool = '', text }) => `${kind} ${tool}: ${text}`).join('\n');
  }

  async stop() {
    await this.host.stop();
    await this.fixture.tower.dispose();
    await this.model.close();
  }
}
