import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as vscode from 'vscode';
import { readTextIfPresent } from '../../platform/files';
import { CONFIG_KEYS } from '../../tower/config/schema';
import { isRecord } from '../../tower/parameters';

/**
 * The `tower.*` values that the user and the main checkout have set. `folder` is the checkout, where this window
 * has it open. A window on a worktree never lends its settings, since an agent can write those.
 */
export async function settingsOf(checkout: string, folder?: vscode.Uri): Promise<Record<string, unknown>> {
  const configuration = vscode.workspace.getConfiguration('tower', folder);
  const onDisk = folder ? {} : await readSettingsFile(checkout);
  return Object.fromEntries(
    CONFIG_KEYS.flatMap((key) => {
      const set = configuration.inspect(key);
      const own = folder ? [set?.workspaceFolderValue, set?.workspaceValue] : [onDisk[`tower.${key}`]];
      const value = [...own, set?.globalValue].find((layer) => layer !== undefined);
      return value === undefined ? [] : [[key, value]];
    }),
  );
}

async function readSettingsFile(checkout: string): Promise<Record<string, unknown>> {
  const settings: unknown = parse(
    (await readTextIfPresent(join(checkout, '.vscode', 'settings.json'))) ?? '',
  );
  return isRecord(settings) ? settings : {};
}
