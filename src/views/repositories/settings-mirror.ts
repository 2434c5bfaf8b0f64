import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import * as vscode from 'vscode';
import { readTextIfPresent, unlessMissing } from '../../platform/files';
import { isRecord } from '../../platform/records';
import type { EditorSettings } from '../../tower/config/layers';
import { CONFIG_KEYS, USER_ONLY_KEYS } from '../../tower/config/schema';

/**
 * The `tower.*` values that the user, the main checkout and this window's workspace have set. A window on a
 * worktree has no `folder`, and never lends its settings, since an agent can write those.
 */
export async function settingsOf(checkout: string, folder?: vscode.Uri): Promise<EditorSettings> {
  const configuration = vscode.workspace.getConfiguration('tower', folder);
  const { onDisk, isPartial } = await readSettingsFile(checkout);
  const mayOverrule = await isCheckout(checkout, folder);
  const common: Record<string, unknown> = {};
  const workspace: Record<string, unknown> = {};
  for (const key of CONFIG_KEYS) {
    const { globalValue, workspaceValue, workspaceFolderValue } = configuration.inspect(key) ?? {};
    if (USER_ONLY_KEYS.includes(key)) {
      common[key] = globalValue;
      continue;
    }
    const inCheckout = onDisk[`tower.${key}`];
    const inWindow = workspaceFolderValue === undefined ? workspaceValue : workspaceFolderValue;
    common[key] = inCheckout === undefined ? globalValue : inCheckout;
    // The settings of a folder above or below the checkout only add to the checkout's own.
    if (inCheckout !== undefined && !mayOverrule) continue;
    if (JSON.stringify(inWindow) !== JSON.stringify(inCheckout)) workspace[key] = inWindow;
  }
  return { common, workspace: folder && workspace, isPartial };
}

export async function isCheckout(checkout: string, folder?: vscode.Uri): Promise<boolean> {
  return folder !== undefined && (await unlessMissing(realpath(folder.fsPath))) === checkout;
}

async function readSettingsFile(
  checkout: string,
): Promise<{ onDisk: Record<string, unknown>; isPartial: boolean }> {
  const text = await readTextIfPresent(join(checkout, '.vscode', 'settings.json'));
  const errors: ParseError[] = [];
  const settings: unknown = parse(text ?? '{}', errors, { allowTrailingComma: true });
  return { onDisk: isRecord(settings) ? settings : {}, isPartial: errors.length > 0 };
}
