import * as vscode from 'vscode';

interface TextOptions extends Pick<vscode.InputBoxOptions, 'title' | 'value' | 'placeHolder' | 'password'> {
  /** Says what is wrong with a text, if anything. */
  validateInput?: (text: string) => string | undefined;
}

function refuseBlank(text: string): string | undefined {
  return text.trim() ? undefined : vscode.l10n.t('Type something, or press Escape to cancel.');
}

/**
 * Asks for text, which by default must not be blank.
 * `showInputBox` would drop the text if anything opened between Enter and our answer to its validation.
 */
export function askText(prompt: string, options: TextOptions = {}): Promise<string | undefined> {
  const { validateInput = refuseBlank, placeHolder, value = '', ...look } = options;
  const box = vscode.window.createInputBox();
  Object.assign(box, { ...look, prompt, value, placeholder: placeHolder, ignoreFocusOut: true });
  const validate = (): string | undefined => (box.validationMessage = validateInput(box.value));
  return new Promise<string | undefined>((resolve) => {
    box.onDidChangeValue(validate);
    box.onDidAccept(() => {
      if (!validate()) resolve(box.value);
    });
    box.onDidHide(() => resolve(undefined));
    box.show();
  }).finally(() => box.dispose());
}

const unused = new Map<string, string>();

/** Asks for text and hands it to `use`. Unless that succeeds, the same question later starts from the same text. */
export async function withText(
  topic: readonly string[],
  prompt: string,
  options: TextOptions,
  use: (text: string) => Promise<boolean>,
): Promise<void> {
  const key = JSON.stringify(topic);
  const text = await askText(prompt, { ...options, value: unused.get(key) ?? options.value });
  if (!text) return;
  unused.set(key, text);
  if (await use(text)) unused.delete(key);
}
