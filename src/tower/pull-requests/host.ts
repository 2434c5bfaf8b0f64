import { messageOf } from '../../platform/errors';
import { reconcilePushed } from '../landing/reconcile';
import { isFollowed } from '../rules/pull-requests';
import type { Context, Project } from '../runtime/context';
import { RepositoryWatcher } from '../runtime/watcher';
import type { PullRequestWatcher } from './watcher';

/**
 * Has the host follow the missions that have left this clone. It closes a pushed one whose work the user has
 * pulled, and starts the watcher once there is a pull request.
 */
export function followPushedWork(
  project: Project,
  contextWith: (signal?: AbortSignal) => Promise<Context>,
): { stop(): Promise<void> } {
  let watcher: PullRequestWatcher | undefined;
  const running = new Set<Promise<void>>();

  const look = async (): Promise<void> => {
    const { openMissions } = await project.store.read();
    if (openMissions.some(isFollowed)) {
      const loaded = await import('./watcher');
      watcher ??= new loaded.PullRequestWatcher(project, contextWith);
      watcher.notice();
    }
    await reconcilePushed(await contextWith());
  };
  const onChange = (): void => {
    const done = look()
      .catch((error: unknown) => project.log(messageOf(error)))
      .finally(() => running.delete(done));
    running.add(done);
  };

  const changes = new RepositoryWatcher(project, onChange);
  onChange();
  return {
    async stop() {
      changes.dispose();
      await Promise.all(running);
      await watcher?.stop();
    },
  };
}
