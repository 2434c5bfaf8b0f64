import * as vscode from 'vscode';
import { messageOf } from './platform/errors';
import { onDemand, type OnDemand } from './platform/on-demand';
import type { ScoutDispatcher } from './scout/dispatcher';
import { registerEntryPoints } from './views/entry-points';
import type { Features } from './views/features';
import { followGitPath } from './views/repositories/git-path';
import { Repositories } from './views/repositories/repositories';
import { RevisionFiles } from './views/review/revision-files';
import { createTrees } from './views/tree/row-tree';
import { followForgeSignIn } from './views/ui/forge-sign-in';
import { followUnsavedFiles } from './views/unsaved/follow';

let shutDown: (() => Promise<void>) | undefined;

/** Loads little, since it runs in every window: the rest comes once a repository uses Tower, or a person does. */
export function activate(context: vscode.ExtensionContext): void {
  const channel = vscode.window.createOutputChannel('Tower & Scout', { log: true });
  const log = (line: string): void => channel.info(line);
  const runtimes = onDemand(async () =>
    (await import('./views/agents/runtimes')).editorRuntimes(context, log),
  );
  const repositories = new Repositories(async (tower) => {
    const { seekHosting } = await import('./bridge/hosting');
    const scout = async (): Promise<ScoutDispatcher> => (await features()).scout.dispatcher();
    return seekHosting({ tower, runtimes: await runtimes(), scout, log });
  }, log);
  const trees = createTrees();
  const files = new RevisionFiles(repositories);
  const features: OnDemand<Features> = onDemand(async () => {
    const { startFeatures } = await import('./views/features');
    return startFeatures({ context, channel, repositories, trees, files, runtimes: await runtimes() });
  });

  context.subscriptions.push(
    followGitPath(),
    followForgeSignIn(context),
    followUnsavedFiles(context, log),
    ...Object.values(trees),
    ...registerEntryPoints({ context, repositories, files, features }),
    repositories.onDidChange(() => {
      if (!repositories.all.some(({ isInUse }) => isInUse)) return;
      features().catch((error: unknown) => log(messageOf(error)));
    }),
  );
  shutDown = async () => {
    await Promise.allSettled([
      features.ifLoaded()?.then(({ scout }) => scout.dispose()),
      repositories.dispose(),
    ]);
    await (await runtimes.ifLoaded())?.dispose();
    channel.dispose();
  };
}

export async function deactivate(): Promise<void> {
  await shutDown?.();
}
