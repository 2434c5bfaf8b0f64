import * as vscode from 'vscode';
import { DEFAULT_CONFIG } from '../../scout/settings';

export function readSettings(): Record<string, unknown> {
  const section = vscode.workspace.getConfiguration('scout');
  return Object.fromEntries(Object.keys(DEFAULT_CONFIG).map((key) => [key, section.get(key)]));
}

/** Writes to the user's settings. A value that is the default is removed from them. */
export async function saveSettings(values: Record<string, unknown>): Promise<void> {
  const section = vscode.workspace.getConfiguration('scout');
  for (const [key, value] of Object.entries(values)) {
    const isDefault = value === section.inspect(key)?.defaultValue;
    await section.update(key, isDefault ? undefined : value, vscode.ConfigurationTarget.Global);
  }
}
