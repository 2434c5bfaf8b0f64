import { realpath, rm } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { exists } from '../../platform/files';
import type { Context, SessionHeader } from '../dsh';
import { service } from '../services';

/** Unites three sources, since each survives a different failure. */
export async function listConversations(context: Context, cwd: string): Promise<string[]> {
  const live = service(context, 'agents').list();
  const workspaces = context.get('workspaceRegistry')?.list() ?? [];
  const headers = await inFolder(cwd, [
    ...(await storedHeaders(context)),
    ...live.map((agent) => agent.session.header),
    ...workspaces.flatMap(({ path, sessionIds }) => sessionIds.map((id) => ({ id, cwd: path }))),
  ]);
  return [...new Set(headers.map(({ id }) => id))];
}

export function canDelete(context: Context): boolean {
  return ownFolderOf(context, { id: 'example', cwd: process.cwd() }) !== undefined;
}

export async function deleteStored(context: Context, id: string, cwd: string): Promise<void> {
  const header = await findStored(context, id, cwd);
  if (!header) return;
  // Checked last, since the conversation may have been opened while the list was read.
  if (service(context, 'agents').get(id)) throw new Error(`Conversation ${id} is open. Close it first.`);
  const folder = ownFolderOf(context, header);
  if (!folder) {
    throw new Error(`This DSH's storage cannot delete conversations. Archive ${id} in \`dsh web\`.`);
  }
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** Listing reads every stored conversation, so it is left for one that DSH knows under another spelling of `cwd`. */
async function findStored(context: Context, id: string, cwd: string): Promise<SessionHeader | undefined> {
  const usualFolder = ownFolderOf(context, { id, cwd });
  if (usualFolder && (await exists(usualFolder))) return { id, cwd };
  const named = (await storedHeaders(context)).filter((header) => header.id === id);
  return (await inFolder(cwd, named))[0];
}

/** Only a folder that is named after the conversation is known to hold nothing else. */
function ownFolderOf(context: Context, header: SessionHeader): string | undefined {
  const log = service(context, 'sessionPersistence').locate?.(header)?.path;
  return log && basename(dirname(log)) === header.id ? dirname(log) : undefined;
}

export async function storedHeaders(context: Context): Promise<SessionHeader[]> {
  const entries = await service(context, 'sessionPersistence').list();
  return entries.map((entry) => ('header' in entry ? entry.header : entry));
}

async function inFolder(folder: string, headers: SessionHeader[]): Promise<SessionHeader[]> {
  const real = (path: string): Promise<string> => realpath(path).catch(() => resolve(path));
  const wanted = await real(folder);
  const spellings = new Set<string | undefined>();
  for (const cwd of new Set(headers.map((header) => header.cwd))) {
    if (cwd && (await real(cwd)) === wanted) spellings.add(cwd);
  }
  return headers.filter(({ cwd }) => spellings.has(cwd));
}
