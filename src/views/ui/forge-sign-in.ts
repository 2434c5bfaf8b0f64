import * as vscode from 'vscode';
import { systemClock } from '../../platform/clock';

// The editor's tokens for forges: its own GitHub account, and for any other forge one that the person has pasted.

const GITHUB = 'https://github.com';
const SCOPES = ['repo'];
const PATIENCE_MS = 10_000;

let secrets: vscode.SecretStorage | undefined;
/** By web address. A remote window's client answers for tokens, and may be asleep while this process hosts. */
const answers = new Map<string, Promise<string | undefined>>();

const secretFor = (web: string): string => `forge.token ${web}`;

export function followForgeSignIn(context: vscode.ExtensionContext): vscode.Disposable {
  secrets = context.secrets;
  const forget = (): void => answers.clear();
  return vscode.Disposable.from(
    secrets.onDidChange(forget),
    vscode.authentication.onDidChangeSessions(forget),
  );
}

export function usesEditorAccount(web: string): boolean {
  return web === GITHUB;
}

/** It never asks the person, and does not wait long. An answer that comes late serves the next call. */
export function editorToken({ web }: { web: string }): Promise<string | undefined> {
  const known = answers.get(web);
  if (known) return known;
  const answer = new Promise<string | undefined>((resolve) => {
    const cancel = systemClock.after(PATIENCE_MS, () => resolve(undefined));
    void storedToken(web)
      .catch(() => undefined)
      .then((token) => {
        cancel();
        resolve(token);
        if (answers.get(web) === answer) answers.set(web, Promise.resolve(token));
      });
  });
  answers.set(web, answer);
  return answer;
}

async function storedToken(web: string): Promise<string | undefined> {
  if (!usesEditorAccount(web)) return secrets?.get(secretFor(web));
  return (await vscode.authentication.getSession('github', SCOPES, { silent: true }))?.accessToken;
}

/** Undefined where the person declines. Who has a session and signs in again wants a new one. */
export async function signInToGitHub(): Promise<string | undefined> {
  const options = (await editorToken({ web: GITHUB })) ? { forceNewSession: true } : { createIfNone: true };
  try {
    return (await vscode.authentication.getSession('github', SCOPES, options))?.accessToken;
  } catch (error) {
    if (/did not consent|cancell?ed/i.test(String(error))) return undefined;
    throw error;
  } finally {
    answers.delete(GITHUB);
  }
}

/** An empty token forgets the stored one. */
export async function storeToken(web: string, token: string): Promise<void> {
  await (token ? secrets?.store(secretFor(web), token) : secrets?.delete(secretFor(web)));
  answers.delete(web);
}
