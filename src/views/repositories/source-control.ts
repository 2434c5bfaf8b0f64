import { dirname, relative } from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { isWithin, resolveLinks } from '../../platform/files';
import { worktreePath } from '../../tower/worktrees/location';
import type { OpenRepository } from './open-repository';
import type { Repositories } from './repositories';

/** As much of the built-in git extension's API as is used here. */
interface GitRepository {
  rootUri: vscode.Uri;
  inputBox: { value: string };
  /** Older editors do not list worktrees. */
  state: { worktrees?: { path: string }[] };
}
interface GitApi {
  repositories: GitRepository[];
  onDidOpenRepository: vscode.Event<unknown>;
}
interface GitExtension {
  enabled: boolean;
  onDidChangeEnablement: vscode.Event<boolean>;
  getAPI(version: 1): GitApi;
}

/** By the path of each worktree that Source Control has shown: whether Tower closed it, or a person wants it there. */
type Decisions = Record<string, 'closed' | 'wanted' | undefined>;
const DECISIONS = 'sourceControl.worktrees';

const isSamePath = (a: string, b: string): boolean => relative(a, b) === '';

/**
 * The git extension opens every worktree of an open repository, and that of any file on screen. Missions would
 * fill Source Control, and lend the status bar their branches. So Tower closes each of its worktrees there once.
 * The git extension remembers that for the workspace, so one that comes back was opened by a person, and stays.
 */
export class SourceControlTidier {
  private git?: GitApi;
  private working: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly repositories: Repositories,
    private readonly log: Log,
  ) {}

  async start(): Promise<void> {
    const extension = await vscode.extensions.getExtension<GitExtension>('vscode.git')?.activate();
    if (!extension) return;
    const { subscriptions } = this.context;
    const inTurn = (step: () => unknown) => (): void => {
      this.working = this.working.then(step).catch((error: unknown) => this.log(messageOf(error)));
    };
    const tidy = inTurn(() => this.tidy());
    // Not at once: the git extension says that it is enabled just before it can give its API.
    const connect = inTurn(() => {
      this.git = extension.enabled ? extension.getAPI(1) : undefined;
      if (this.git) subscriptions.push(this.git.onDidOpenRepository(tidy));
      tidy();
    });
    subscriptions.push(extension.onDidChangeEnablement(connect), this.repositories.onDidScan(tidy));
    connect();
  }

  private get decisions(): Decisions {
    return this.context.workspaceState.get(DECISIONS, {});
  }

  private async decide(root: string, decision: Decisions[string]): Promise<void> {
    await this.context.workspaceState.update(DECISIONS, { ...this.decisions, [root]: decision });
  }

  private async tidy(): Promise<void> {
    const { git } = this;
    if (!git) return;
    const folders = await Promise.all(
      (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => resolveLinks(uri.fsPath)),
    );
    const isInWorkspace = (root: string): boolean =>
      folders.some((folder) => isWithin(root, folder) || isSamePath(dirname(root), folder));

    // The git extension leaves a closed repository closed, even when its folder is added to the workspace.
    for (const [root, decision] of Object.entries(this.decisions)) {
      if (decision !== 'closed' || !folders.some((folder) => isWithin(root, folder))) continue;
      await vscode.commands.executeCommand('git.openRepository', root);
      await this.decide(root, 'wanted');
    }
    for (const opened of git.repositories) {
      const root = opened.rootUri.fsPath;
      if (this.decisions[root]) continue;
      const wasUnasked = openedByItself(git, root);
      const real = await resolveLinks(root);
      if (isInWorkspace(real) || !(await this.isTowers(real))) continue;
      if (wasUnasked && !opened.inputBox.value) await this.close(git, opened.rootUri);
      else await this.decide(root, 'wanted');
    }
  }

  private async isTowers(root: string): Promise<boolean> {
    const owners = await Promise.all((await this.repositories.settled()).map((each) => owns(each, root)));
    return owners.includes(true);
  }

  private async close(git: GitApi, root: vscode.Uri): Promise<void> {
    // Given a repository that is not open, the command would close another.
    if (!git.repositories.some(({ rootUri }) => rootUri.fsPath === root.fsPath)) return;
    await vscode.commands.executeCommand('git.close', root);
    await this.decide(root.fsPath, 'closed');
    this.log(`Closed ${root.fsPath} in Source Control. "Git: Reopen Closed Repositories" brings it back.`);
  }
}

/** Whether the git extension had a reason of its own to open this worktree. */
function openedByItself(git: GitApi, root: string): boolean {
  const isDetected = ({ rootUri, state }: GitRepository): boolean =>
    vscode.workspace.getConfiguration('git', rootUri).get('detectWorktrees') === true &&
    rootUri.fsPath !== root &&
    (state.worktrees ?? []).some(({ path }) => isSamePath(path, root));
  const hasFile = ({ uri }: vscode.TextDocument): boolean =>
    uri.scheme === 'file' && isWithin(root, uri.fsPath);
  const isScanned = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(root)) !== undefined;
  return isScanned || git.repositories.some(isDetected) || vscode.workspace.textDocuments.some(hasFile);
}

/** Spares lie beside the missions' worktrees. A mission's may lie under an earlier `worktrees.root`. */
async function owns({ tower, lastOverview }: OpenRepository, root: string): Promise<boolean> {
  if (
    lastOverview?.missions.some(({ mission: { worktree } }) => worktree && isSamePath(worktree.path, root))
  ) {
    return true;
  }
  const folder = worktreePath({ repository: tower.repository, config: await tower.config() }, '.');
  return isSamePath(await resolveLinks(folder), dirname(root));
}
