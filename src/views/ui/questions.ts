import * as vscode from 'vscode';
import * as z from 'zod';
import { inert } from './plain-text';
import { type Topic, unfinished } from './unfinished';

interface TextOptions extends Pick<vscode.InputBoxOptions, 'title' | 'value' | 'placeHolder' | 'password'> {
  /** Says what is wrong with a text, if anything. */
  validateInput?: (text: string) => string | undefined;
}

function refuseBlank(text: string): string | undefined {
  return text.trim() ? undefined : vscode.l10n.t('Type something, or press Escape to cancel.');
}

/**
 * Asks for text, which by default must not be blank. Until the caller forgets the topic, the question starts
 * from what was typed last, unless that is a password.
 * `showInputBox` would drop the text if anything opened between Enter and our answer to its validation.
 */
export function askAndKeep(
  topic: Topic | undefined,
  prompt: string,
  options: TextOptions = {},
): Promise<string | undefined> {
  const { validateInput = refuseBlank, placeHolder, value: suggested = '', ...look } = options;
  const value = (topic && unfinished.get(topic, z.string())) ?? suggested;
  const box = vscode.window.createInputBox();
  Object.assign(box, {
    ...look,
    prompt: inert(prompt),
    value,
    placeholder: placeHolder,
    ignoreFocusOut: true,
  });
  const validate = (): string | undefined => {
    const problem = validateInput(box.value);
    return (box.validationMessage = problem && inert(problem));
  };
  return new Promise<string | undefined>((resolve) => {
    // At each key, because a window that reloads does not say that the box was hidden.
    box.onDidChangeValue((text) => {
      validate();
      if (!topic || options.password) return;
      if (text.trim() && text !== suggested) unfinished.keep(topic, text);
      else unfinished.forget(topic);
    });
    box.onDidAccept(() => {
      if (!validate()) resolve(box.value);
    });
    box.onDidHide(() => resolve(undefined));
    box.show();
  }).finally(() => box.dispose());
}

/** Asks for text that may hold a secret, and so is never kept. */
export function askSecret(prompt: string, options: TextOptions = {}): Promise<string | undefined> {
  return askAndKeep(undefined, prompt, options);
}

/**
 * Asks for text and hands it to `use`. After Escape, or where `use` throws or resolves to false, the same question
 * later starts from the same text.
 */
export async function withText(
  topic: Topic,
  prompt: string,
  options: TextOptions,
  use: (text: string) => Promise<unknown>,
): Promise<void> {
  const text = await askAndKeep(topic, prompt, options);
  if (text !== undefined && (await use(text)) !== false) unfinished.forget(topic);
}
