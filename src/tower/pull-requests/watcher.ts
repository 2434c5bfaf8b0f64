import { messageOf } from '../../platform/errors';
import { isFollowed } from '../rules/pull-requests';
import type { Context, Project } from '../runtime/context';
import { FollowUp } from './follow-up';
import { Poller } from './poll';

const AFTER_FAILURE_MS = 60_000;

/** Runs a step again when it asks for that, or when the repository has changed. Never two at once. */
class Loop {
  private running?: Promise<void>;
  private isDue = false;
  private cancelTimer?: () => void;

  constructor(
    private readonly project: Project,
    private readonly signal: AbortSignal,
    private readonly step: () => Promise<number>,
  ) {}

  wake(): void {
    this.isDue = true;
    this.running ??= this.run().finally(() => {
      this.running = undefined;
      if (this.isDue && !this.signal.aborted) this.wake();
    });
  }

  async ended(): Promise<void> {
    await this.running;
    this.cancelTimer?.();
  }

  private async run(): Promise<void> {
    this.isDue = false;
    this.cancelTimer?.();
    if (this.signal.aborted) return;
    const idleMs = await this.step().catch((error: unknown) => {
      this.project.log(messageOf(error));
      return AFTER_FAILURE_MS;
    });
    if (idleMs <= 0) this.isDue = true;
    else if (idleMs < Infinity) this.cancelTimer = this.project.clock.after(idleMs, () => this.wake());
  }
}

/**
 * The host's care of pull requests. Asking the forge and acting on its news are two loops, so that a long
 * run of checks does not keep Tower from hearing of the others.
 */
export class PullRequestWatcher {
  private readonly lifetime = new AbortController();
  private readonly loops: Loop[];

  constructor(project: Project, contextWith: (signal: AbortSignal) => Promise<Context>) {
    const { signal } = this.lifetime;
    this.loops = [new Poller(() => this.notice()), new FollowUp()].map(
      (job) =>
        new Loop(project, signal, async () => {
          const hasWork = (await project.store.read()).state.missions.some(isFollowed);
          return hasWork ? job.step(await contextWith(signal)) : Infinity;
        }),
    );
  }

  /** Call it whenever the state, the configuration or a branch has changed. */
  notice(): void {
    for (const loop of this.loops) loop.wake();
  }

  async stop(): Promise<void> {
    this.lifetime.abort();
    await Promise.all(this.loops.map((loop) => loop.ended()));
  }
}
