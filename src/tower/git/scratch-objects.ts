import { delimiter, join } from 'node:path';
import { exists, namesIn } from '../../platform/files';
import { makeScratchFolder, removeScratchFolder } from '../../platform/scratch';

/**
 * An object store outside the repository. Git can only try a merge by storing its result, and a mere question
 * must not fill the user's repository. No ref, index or record may ever name an object that is kept here.
 */
export class ScratchObjects {
  private making?: Promise<string | undefined>;
  private folder?: string;

  /** `repositoryObjects` is the path of the repository's own object store. */
  constructor(readonly repositoryObjects: string) {}

  /** The variables with which git reads these objects beside the repository's. */
  forReading(): NodeJS.ProcessEnv {
    return this.folder === undefined ? {} : { GIT_ALTERNATE_OBJECT_DIRECTORIES: listed(this.folder) };
  }

  /**
   * The variables with which git also stores its new objects here. There are none in two cases, so git uses the
   * repository, where `git gc` removes the objects later. In a partial clone, a merge downloads files, and those
   * must be kept. And a temp folder that cannot be used must not stop a question from being answered.
   */
  async forWriting(): Promise<NodeJS.ProcessEnv> {
    if (await this.isPartialClone()) return {};
    const seen = this.folder;
    // A host can run for longer than the system keeps unused files in its temp folder.
    if (seen !== undefined && !(await exists(seen)) && this.folder === seen) await this.remove();
    this.making ??= makeScratchFolder().catch(() => (this.making = undefined));
    const folder = await this.making;
    if (folder === undefined) return {};
    this.folder = folder;
    return {
      GIT_OBJECT_DIRECTORY: this.folder,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: listed(this.repositoryObjects),
    };
  }

  async remove(): Promise<void> {
    const { folder } = this;
    [this.making, this.folder] = [undefined, undefined];
    if (folder !== undefined) await removeScratchFolder(folder);
  }

  /** Git marks each pack that came from a remote which still owes it objects. */
  private async isPartialClone(): Promise<boolean> {
    return (await namesIn(join(this.repositoryObjects, 'pack'))).some((name) => name.endsWith('.promisor'));
  }
}

/** Git splits the variable as a shell splits PATH, unless the path is quoted. */
function listed(path: string): string {
  return path.includes(delimiter) ? `"${path.replace(/["\\]/g, '\\$&')}"` : path;
}
