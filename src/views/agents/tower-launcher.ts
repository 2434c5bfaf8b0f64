import { join } from 'node:path';
import type * as vscode from 'vscode';
import { exists, writeAtomic } from '../../platform/files';

const IS_WINDOWS = process.platform === 'win32';

/** A `tower` command whose path outlasts updates, and which needs no Node but the editor's own. */
function launcherPath(context: vscode.ExtensionContext): string {
  return join(context.globalStorageUri.fsPath, 'bin', IS_WINDOWS ? 'tower.cmd' : 'tower');
}

export function cliPath(context: vscode.ExtensionContext): string {
  return context.asAbsolutePath(join('dist', 'cli.js'));
}

export async function writeLauncher(context: vscode.ExtensionContext): Promise<string> {
  const path = launcherPath(context);
  const words = [process.execPath, cliPath(context)];
  // Windows gets this one too, for Git Bash.
  const forShell = words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
  const script = `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${forShell} "$@"\n`;
  await writeAtomic(path.replace(/\.cmd$/, ''), script, { mode: 0o755, sync: false });
  if (IS_WINDOWS) {
    const forCmd = words.map((word) => `"${word.replaceAll('%', '%%')}"`).join(' ');
    const lines = ['@echo off', 'chcp 65001 >nul', 'setlocal', 'set ELECTRON_RUN_AS_NODE=1', `${forCmd} %*`];
    await writeAtomic(path, `${lines.join('\r\n')}\r\n`, { sync: false });
  }
  return path;
}

/** Points an existing launcher at this release. */
export async function updateLauncher(context: vscode.ExtensionContext): Promise<void> {
  if (await exists(launcherPath(context))) await writeLauncher(context);
}
