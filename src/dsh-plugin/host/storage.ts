import { cp, mkdir, realpath, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { ADVICE } from '../../agents/dsh/advice';
import { workFolder } from '../../agents/dsh/home';
import type { PluginConfig } from '../../agents/dsh/protocol';
import { filesOfConversation, type StoredFiles } from '../../agents/dsh/stored';
import { messageOf } from '../../platform/errors';
import { exists, namesIn, renamePatiently } from '../../platform/files';
import type { Context, SessionHeader } from '../dsh';
import { expectedLogOf, type StoredConversation, storedConversations } from '../releases';
import { service } from '../services';

/**
 * The conversations that DSH has on disk, as `sessions/<project>/<id>` in its home. Where there are two homes,
 * those of the other one count too, because an earlier run may have used it.
 */
export class Storage {
  constructor(
    private readonly context: Context,
    private readonly homes: PluginConfig['homes'],
  ) {}

  /** Unites several sources, since each survives a different failure. */
  async list(cwd: string): Promise<string[]> {
    const { context } = this;
    const live = service(context, 'agents').list();
    const workspaces = context.get('workspaceRegistry')?.list() ?? [];
    const headers = await inFolder(cwd, [
      ...(await storedConversations(context)),
      ...live.map((agent) => agent.session.header),
      ...workspaces.flatMap(({ path, sessionIds }) => sessionIds.map((id) => ({ id, cwd: path }))),
    ]);
    const project = this.projectInOtherHome(cwd);
    const elsewhere = project ? await namesIn(project) : [];
    return [...new Set([...headers.map(({ id }) => id), ...elsewhere])];
  }

  async canDelete(): Promise<boolean> {
    if (this.expectedFolder({ id: 'example', cwd: process.cwd() })) return true;
    // Only what is stored can tell, and an empty store has nothing that it could fail to delete.
    return (await storedConversations(this.context)).every(ownFolderOf);
  }

  async delete(id: string, cwd: string): Promise<void> {
    const stored = await this.find(id, cwd);
    const project = this.projectInOtherHome(cwd);
    const twins = project && (await namesIn(project)).includes(id) ? [join(project, id)] : [];
    if (!stored && twins.length === 0) return;
    // Checked last, since the conversation may have been opened while the list was read.
    if (service(this.context, 'agents').get(id)) {
      throw new Error(`Conversation ${id} is open. Close it first.`);
    }
    const folder = stored && ownFolderOf(stored);
    if (stored && !folder) {
      throw new Error(`This DSH's storage cannot delete conversations. Archive ${id} in \`dsh web\`.`);
    }
    for (const path of folder ? [folder, ...twins] : twins) {
      await rm(path, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  /** Resumes a conversation from its latest log, and says so where that is of another release. */
  async reopen<T>(id: string, resume: () => Promise<T>): Promise<T> {
    const files = await this.bringOver(id);
    try {
      return await resume();
    } catch (error) {
      const stored = (await storedConversations(this.context)).find((each) => each.id === id);
      const isForeign = stored ? stored.isOlder : files !== undefined;
      throw isForeign ? new Error(ADVICE.otherRelease(messageOf(error)), { cause: error }) : error;
    }
  }

  /** Copies a conversation into this home if the other has a later log of it. No log is deleted. */
  private async bringOver(id: string): Promise<StoredFiles | undefined> {
    if (!this.homes) return undefined;
    const { own, other } = this.homes;
    const [ours, theirs] = await Promise.all([filesOfConversation(own, id), filesOfConversation(other, id)]);
    // A copy's time is rounded to the millisecond.
    if (!theirs || (ours && ours.changedAt > theirs.changedAt - 1)) return ours;
    // Outside `sessions` until it is whole, so that DSH never reads half a log.
    const aside = join(workFolder(own), `${basename(id)}.${Date.now()}`);
    await cp(join(other, theirs.place), `${aside}.partial`, { recursive: true, preserveTimestamps: true });
    if (ours) await renamePatiently(join(own, ours.place), `${aside}.replaced`);
    await mkdir(dirname(join(own, theirs.place)), { recursive: true, mode: 0o700 });
    await renamePatiently(`${aside}.partial`, join(own, theirs.place));
    return theirs;
  }

  /** Listing reads every stored conversation, so it is left for one that is not where it is expected. */
  private async find(id: string, cwd: string): Promise<StoredConversation | undefined> {
    const folder = this.expectedFolder({ id, cwd });
    if (folder && (await exists(folder))) return { id, cwd, path: expectedLogOf(this.context, { id, cwd }) };
    const named = (await storedConversations(this.context)).filter((stored) => stored.id === id);
    return (await inFolder(cwd, named))[0];
  }

  private expectedFolder(header: SessionHeader): string | undefined {
    return ownFolderOf({ ...header, path: expectedLogOf(this.context, header) });
  }

  private projectInOtherHome(cwd: string): string | undefined {
    const example = this.expectedFolder({ id: 'example', cwd });
    return this.homes && example && join(this.homes.other, 'sessions', basename(dirname(example)));
  }
}

/** Only a folder that is named after the conversation is known to hold nothing else. */
function ownFolderOf({ id, path }: StoredConversation): string | undefined {
  return path && basename(dirname(path)) === id ? dirname(path) : undefined;
}

async function inFolder<T extends SessionHeader>(folder: string, headers: T[]): Promise<T[]> {
  const real = (path: string): Promise<string> => realpath(path).catch(() => resolve(path));
  const wanted = await real(folder);
  const spellings = new Set<string | undefined>();
  for (const cwd of new Set(headers.map((header) => header.cwd))) {
    if (cwd && (await real(cwd)) === wanted) spellings.add(cwd);
  }
  return headers.filter(({ cwd }) => spellings.has(cwd));
}
