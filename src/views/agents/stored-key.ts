import * as vscode from 'vscode';
import { systemClock } from '../../platform/clock';
import { CodedError } from '../../platform/errors';

const SECRET = 'dsh.apiKey';
const IS_STORED = 'dsh.hasApiKey';
const PATIENCE_MS = 30_000;

let remembered: string | undefined;

/**
 * A remote window's client answers for secrets, and may be asleep while this process still hosts agents.
 * So it is asked only where there is a key, only until it has answered, and not for long.
 */
export async function storedKey({
  globalState,
  secrets,
}: vscode.ExtensionContext): Promise<string | undefined> {
  if (!globalState.get(IS_STORED)) return undefined;
  remembered ??= await new Promise<string | undefined>((resolve, reject) => {
    const message = vscode.l10n.t(
      'The window that hosts the agents did not hand over the API key. Reconnect or close it, then try again.',
    );
    const cancel = systemClock.after(PATIENCE_MS, () => reject(new CodedError('spawn-unavailable', message)));
    void Promise.resolve(secrets.get(SECRET)).then(resolve, reject).finally(cancel);
  });
  return remembered;
}

/** Undefined forgets the key. */
export async function storeKey(
  { globalState, secrets }: vscode.ExtensionContext,
  key?: string,
): Promise<void> {
  await (key ? secrets.store(SECRET, key) : secrets.delete(SECRET));
  await globalState.update(IS_STORED, key !== undefined);
  remembered = key;
}

/** Another window may replace the key. */
export function followStoredKey({ secrets }: vscode.ExtensionContext): vscode.Disposable {
  return secrets.onDidChange(() => (remembered = undefined));
}
