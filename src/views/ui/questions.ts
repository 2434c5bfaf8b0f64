import * as vscode from 'vscode';

/** Asks for text that must not be blank. */
export async function askText(
  prompt: string,
  options: vscode.InputBoxOptions = {},
): Promise<string | undefined> {
  const validateInput = (text: string): string | undefined =>
    text.trim() ? undefined : vscode.l10n.t('Type something, or press Escape to cancel.');
  return vscode.window.showInputBox({ prompt, ignoreFocusOut: true, validateInput, ...options });
}

const unused = new Map<string, string>();

/** Asks for text and hands it to `use`. Unless that succeeds, the same question later starts from the same text. */
export async function withText(
  topic: readonly string[],
  prompt: string,
  options: vscode.InputBoxOptions,
  use: (text: string) => Promise<boolean>,
): Promise<void> {
  const key = JSON.stringify(topic);
  const text = await askText(prompt, { ...options, value: unused.get(key) ?? options.value });
  if (!text) return;
  unused.set(key, text);
  if (await use(text)) unused.delete(key);
}
