import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { hostLink } from '../../bridge/client';
import { forgeOpener } from '../../forges/open';
import { messageOf } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { exists } from '../../platform/files';
import { Tower } from '../../tower/tower';
import { editorToken } from '../ui/forge-sign-in';
import { EDITOR_VOICE } from '../ui/remedies';

export interface Found {
  tower: Tower;
  /** Stops the wait for whatever the Tower has forwarded to another window. */
  leaving: AbortController;
  /** The workspace folder that it was found from, unless that lies in a worktree. */
  folder?: vscode.Uri;
}

/** The repository that a workspace folder is in, or else those directly under it. */
export async function repositoriesIn(folder: vscode.Uri, log: Log): Promise<Found[]> {
  const open = async (path: string): Promise<Found[]> => {
    try {
      const leaving = new AbortController();
      const tower = await Tower.open(path, {
        voice: EDITOR_VOICE,
        log,
        openForge: forgeOpener(editorToken),
        hostLink: (stateDir) => hostLink(stateDir, leaving.signal),
      });
      return [{ tower, leaving, folder: tower.repository.foundInWorktree ? undefined : folder }];
    } catch (error) {
      log(messageOf(error));
      return [];
    }
  };
  const own = await open(folder.fsPath);
  if (own.length > 0) return own;
  const children = (await readdir(folder.fsPath).catch(() => [])).map((name) => join(folder.fsPath, name));
  const nested = children.map(async (child) =>
    (await exists(join(child, '.git')).catch(() => false)) ? open(child) : [],
  );
  return (await Promise.all(nested)).flat();
}
