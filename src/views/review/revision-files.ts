import { readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { entryAt } from '../../platform/files';
import type { OpenRepository } from '../repositories/open-repository';
import type { Repositories } from '../repositories/repositories';
import type { Revision } from './revision';
import { SCHEME } from './scheme';

const { FileSystemError } = vscode;

function refuse(uri: vscode.Uri): never {
  throw FileSystemError.NoPermissions(uri);
}

/** Serves the sides of a diff as bytes, so that the editor itself deals with encodings and images. */
export class RevisionFiles implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  readonly readDirectory = refuse;
  readonly createDirectory = refuse;
  readonly writeFile = refuse;
  readonly delete = refuse;
  readonly rename = refuse;

  constructor(private readonly repositories: Repositories) {}

  register(): vscode.Disposable {
    return vscode.workspace.registerFileSystemProvider(SCHEME, this, {
      isReadonly: true,
      isCaseSensitive: true,
    });
  }

  reread(uris: readonly vscode.Uri[]): void {
    this.changed.fire(uris.map((uri) => ({ type: vscode.FileChangeType.Changed, uri })));
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const [repository, revision] = await this.locate(uri);
    const file = revision.commit ? undefined : worktreeFile(repository, revision);
    const entry = file ? await entryAt(file) : undefined;
    // A description is short, however large its file is.
    const size = revision.details ? 0 : (entry?.size ?? 0);
    // A change of mode moves only the second of these times.
    const mtime = Math.max(entry?.mtimeMs ?? 0, entry?.ctimeMs ?? 0);
    return { type: vscode.FileType.File, ctime: 0, mtime, size };
  }

  /** A file that one side lacks is empty there. */
  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const [repository, revision] = await this.locate(uri);
    if (revision.details) {
      const { detailsOf } = await import('./file-details');
      return Buffer.from(
        await detailsOf(repository.tower.history, revision, worktreeFile(repository, revision)),
      );
    }
    const bytes = revision.commit
      ? await repository.tower.history.content(revision.commit, revision.path)
      : await readFileOrLink(worktreeFile(repository, revision));
    // A tab that the editor has restored may show a trial merge, which went with the last window.
    if (
      !bytes &&
      revision.commit &&
      !(await repository.tower.history.resolve(`${revision.commit}^{object}`))
    ) {
      throw FileSystemError.FileNotFound(uri);
    }
    return bytes ?? new Uint8Array();
  }

  private async locate(uri: vscode.Uri): Promise<[OpenRepository, Revision]> {
    const revision = (await import('./revision')).revisionAt(uri);
    const all = await this.repositories.settled();
    const repository = all.find(({ checkout }) => checkout === revision?.checkout);
    // The editor also asks for neighbours of a file, such as its folder, and keeps the query as it does.
    if (!repository || !revision || !isNamedBy(uri, revision)) {
      throw FileSystemError.FileNotFound(uri);
    }
    return [repository, revision];
  }
}

/** What follows the name of a description is in the language of the window that opened it. */
function isNamedBy(uri: vscode.Uri, { path, details }: Revision): boolean {
  return details ? uri.path.includes(`/${path}`) : uri.path.endsWith(`/${path}`);
}

function worktreeFile({ overview }: OpenRepository, { missionId, path }: Revision): string | undefined {
  const worktree = overview?.missions.find(({ mission }) => mission.id === missionId)?.mission.worktree;
  return worktree ? join(worktree.path, path) : undefined;
}

async function readFileOrLink(file?: string): Promise<Buffer | undefined> {
  const entry = file ? await entryAt(file) : undefined;
  if (!file || !entry) return undefined;
  if (entry.isSymbolicLink()) return readlink(file, 'buffer');
  return entry.isFile() ? readFile(file) : undefined;
}
