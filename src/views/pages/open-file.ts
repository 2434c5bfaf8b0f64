import { stat } from 'node:fs/promises';
import { relative, resolve, sep } from 'node:path';
import * as vscode from 'vscode';
import { exists, isWithin, resolveLinks } from '../../platform/files';
import type { OpenRepository } from '../repositories/open-repository';
import { uriOf } from '../review/revision';

interface Place {
  path: string;
  line?: number;
}

/** Opens a file that an agent has named: in the mission's worktree, or in its last commit once that is gone. */
export async function openMissionFile(
  repository: OpenRepository,
  missionId: string,
  { path, line }: Place,
): Promise<void> {
  const uri = await locate(repository, missionId, path);
  if (!uri) throw new Error(vscode.l10n.t('{0} is not among the files of {1}.', path, missionId));
  const selection = line === undefined ? undefined : new vscode.Range(line - 1, 0, line - 1, 0);
  await vscode.commands.executeCommand('vscode.open', uri, { selection, preview: true });
}

async function locate(
  { tower, checkout }: OpenRepository,
  missionId: string,
  path: string,
): Promise<vscode.Uri | undefined> {
  const { mission, range } = await tower.missionDetail(missionId);
  const root = mission.worktree?.path ?? checkout;
  const file = resolve(root, path);
  // Before the disk is asked: on Windows, a look at a network path already signs in there.
  if (!isWithin(root, file)) return undefined;
  if (mission.worktree && (await exists(root))) {
    // An agent can make a link that leads out of its worktree.
    if (!isWithin(await resolveLinks(root), await resolveLinks(file))) return undefined;
    const entry = await stat(file).catch(() => undefined);
    return entry?.isFile() ? vscode.Uri.file(file) : undefined;
  }
  const name = relative(root, file).replaceAll(sep, '/');
  const isThere = range && name !== '' && (await tower.history.entries(range.after, [name])).has(name);
  return isThere ? uriOf({ checkout, missionId, path: name, commit: range.after }) : undefined;
}
