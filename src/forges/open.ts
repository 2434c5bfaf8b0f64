import type { ForgeKind, OpenForge } from './forge';

/** Asks the editor for the token of its sign-in, without a question to the person. */
export type EditorToken = (forge: { kind: ForgeKind; web: string }) => Promise<string | undefined>;

/** This file is all that a front end loads before it needs a forge. */
export function forgeOpener(editorToken?: EditorToken): OpenForge {
  return async (request) => (await import('./connect')).connect(request, editorToken);
}

export const openForge: OpenForge = forgeOpener();
