import { printable } from '../../platform/text';

/** Makes outside text printable, and the paths in it relative. */
export type Tidy = (text: string) => string;

/** `roots` are the places where the worktree is or was. They may come from another system than this one. */
export function relativeTo(roots: Iterable<string>): Tidy {
  const patterns = [...new Set(roots)]
    .map((root) => root.replace(/[\\/]+$/, ''))
    .filter((root) => root.length > 2)
    .sort((one, other) => other.length - one.length)
    .map((root) => root.split(/[\\/]/).map(literal).join('[\\\\/]'))
    .map((root) => root.replace(/^[a-z](?=:)/i, (drive) => `[${drive.toLowerCase()}${drive.toUpperCase()}]`));
  if (patterns.length === 0) return printable;
  // Neither the end of a longer path nor the start of a sibling's name: `M1` is not in `M10` or `M1.old`.
  // Before anything but a name, the root becomes a dot: `rm -rf M1/*` must not read as `rm -rf *`.
  const root = new RegExp(
    `(?<![\\w./-])(?:file://)?(?:${patterns.join('|')})(?:(?<inside>[\\\\/](?=[\\w.@\\x80-\\uffff]))|(?![\\w.-]))`,
    'g',
  );
  return (text) => printable(text).replace(root, (_, inside?: string) => (inside ? '' : '.'));
}

function literal(text: string): string {
  return text.replace(/[.*+?^${}()|[\]]/g, '\\$&');
}
