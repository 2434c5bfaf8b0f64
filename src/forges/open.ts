import type { OpenForge } from './forge';
import type { EditorToken } from './tokens';

/** This file is all that a front end loads before it needs a forge. */
export function forgeOpener(editorToken?: EditorToken): OpenForge {
  return async (request) => (await import('./connect')).connect(request, editorToken);
}

export const openForge: OpenForge = forgeOpener();
