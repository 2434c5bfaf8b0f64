import { type FSWatcher, watch } from 'node:fs';
import * as vscode from 'vscode';
import type { Hosting } from '../../bridge/hosting';
import { messageOf } from '../../platform/errors';
import { type Disposable, Emitter, type Log } from '../../platform/events';
import type { Tower } from '../../tower/tower';
import type { Found } from './discovery';
import type { OpenRepository } from './open-repository';

/** `git init` makes the folder first, and its content a moment later. */
const GIT_INIT_MS = 1000;

/** Every git repository of the workspace, kept up as folders come and go. None until the workspace is trusted. */
export class Repositories {
  all: readonly OpenRepository[] = [];
  private readonly changed = new Emitter();
  private readonly scanned = new Emitter();
  private readonly subscriptions: Disposable[];
  private watchers: FSWatcher[] = [];
  private scanning = Promise.resolve();
  private isDisposed = false;

  constructor(
    private readonly seekHosting: (tower: Tower) => Promise<Hosting>,
    private readonly log: Log,
  ) {
    const scan = (): void => void this.scan();
    this.subscriptions = [
      vscode.workspace.onDidChangeWorkspaceFolders(scan),
      vscode.workspace.onDidGrantWorkspaceTrust(scan),
    ];
    // After activation has returned, so that the editor does not wait for it.
    this.scanning = new Promise((resolve) => setImmediate(resolve));
    scan();
  }

  /** Fires when a repository comes or goes, and when the overview of one has changed. */
  onDidChange(listener: () => void): Disposable {
    return this.changed.on(listener);
  }

  /** Fires when repositories may have come or gone. */
  onDidScan(listener: () => void): Disposable {
    return this.scanned.on(listener);
  }

  /** `all`, once the folders have been looked through. */
  async settled(): Promise<readonly OpenRepository[]> {
    await this.scanning;
    return this.all;
  }

  scan(): Promise<void> {
    this.scanning = this.scanning
      .then(() => this.follow())
      .catch((error: unknown) => this.log(messageOf(error)));
    return this.scanning;
  }

  async dispose(): Promise<void> {
    this.isDisposed = true;
    for (const subscription of this.subscriptions) subscription.dispose();
    await this.scan();
  }

  private async follow(): Promise<void> {
    const isActive = vscode.workspace.isTrusted && !this.isDisposed;
    const folders = isActive ? (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri) : [];
    for (const watcher of this.watchers.splice(0)) watcher.close();
    const found = await Promise.all(
      folders.map(async (folder) => {
        const inside = await (await import('./discovery')).repositoriesIn(folder, this.log);
        if (inside.length === 0) this.awaitRepositoryIn(folder);
        return inside;
      }),
    );

    // A checkout and its worktrees are one repository.
    const wanted = new Map<string, OpenRepository>();
    for (const find of found.flat()) {
      const { checkout } = find.tower.repository;
      const seen = wanted.get(checkout);
      const repository =
        seen ??
        this.all.find((known) => known.checkout === checkout && !wasReplaced(known)) ??
        (await this.open(find));
      repository.folder = seen?.folder ?? find.folder;
      wanted.set(checkout, repository);
    }
    const gone = this.all.filter((known) => wanted.get(known.checkout) !== known);
    this.all = [...wanted.values()];
    await Promise.all(gone.map((repository) => repository.dispose()));
    if (this.isDisposed) return;
    this.scanned.emit();
    this.changed.emit();
    void vscode.commands.executeCommand(
      'setContext',
      'tower.repositories',
      wanted.size > 0 ? 'some' : 'none',
    );
  }

  private async open(found: Found): Promise<OpenRepository> {
    const { OpenRepository } = await import('./open-repository');
    const repository = new OpenRepository(found, await this.seekHosting(found.tower), this.log);
    await repository.refresh();
    repository.onDidChange(() => {
      this.changed.emit();
      if (wasReplaced(repository)) setTimeout(() => void this.scan(), GIT_INIT_MS);
    });
    return repository;
  }

  private awaitRepositoryIn({ fsPath }: vscode.Uri): void {
    try {
      const watcher = watch(fsPath, { persistent: false }, (_event, name) => {
        if (name === '.git') setTimeout(() => void this.scan(), GIT_INIT_MS);
      });
      this.watchers.push(watcher.on('error', (error) => this.log(error.message)));
    } catch (error) {
      this.log(messageOf(error));
    }
  }
}

/** Another repository at the same path, such as a new clone, is opened afresh. */
function wasReplaced({ tower }: OpenRepository): boolean {
  return tower.gitFolder.place === 'replaced';
}
