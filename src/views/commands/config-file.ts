import { applyEdits, findNodeAtLocation, modify, parseTree } from 'jsonc-parser';

export const EMPTY_CONFIG = `// Tower's configuration for this repository. It overrules the editor's tower.* settings.\n{}\n`;

/** Sets a dotted key in the text of `config.json`, where it stands if it is nested, and keeps the comments. */
export function withValue(text: string, key: string, value: unknown): string {
  const root = parseTree(text);
  const nested = key.split('.');
  const path = root && findNodeAtLocation(root, nested) ? nested : [key];
  return applyEdits(
    text,
    modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }),
  );
}
