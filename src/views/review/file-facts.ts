import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { readFile, readlink } from 'node:fs/promises';
import { entryAt, unlessMissing } from '../../platform/files';
import { decodeText } from '../../platform/text';
import { EXECUTABLE_MODE, LINK_MODE, SUBMODULE_MODE } from '../../tower/git/changes';
import type { History } from '../../tower/git/history';

/** The editor asks before it opens a larger file, and leaves a much larger one out of a diff. */
const LARGEST_SHOWN = 10 * 1024 * 1024;
/** The editor takes a file for binary if it finds a zero byte this near the start. */
const SNIFFED_BYTES = 512;
const LONGEST_LINK = 4096;
const MOST_REMEMBERED = 20_000;

export interface TextFacts {
  encoding: 'UTF-8' | 'UTF-8 BOM' | 'UTF-16 LE' | 'UTF-16 BE' | 'other';
  /** Such as `CRLF`, or `CRLF, LF` for a mixture. */
  endings: string;
  /** A hash of the text as the editor has it: decoded, and with one kind of line ending. */
  asShown: string;
  /** The same without the spaces at the ends of each line, which the diff editor ignores by default. */
  asTrimmed: string;
  /** How many of those spaces there are. */
  spaces: number;
  isLfsPointer: boolean;
}

/** One side of a change: what decides whether the diff editor can show it, and what is said where it cannot. */
export interface FileFacts {
  /** `folder` is an uncommitted submodule or repository. `unreadable` is what git lacks or the disk refuses. */
  kind: 'text' | 'binary' | 'large' | 'symlink' | 'submodule' | 'folder' | 'unreadable';
  isExecutable?: boolean;
  size?: number;
  /** Missing for a file on disk. */
  object?: string;
  /** Where a link points. */
  target?: string;
  text?: TextFacts;
}

interface Stored {
  mode: string;
  object: string;
}

const known = new Map<string, FileFacts>();
const keyOf = ({ mode, object }: Stored): string => (mode === LINK_MODE ? `link ${object}` : object);

/** Reads them all at once, and gives a way to look each up. */
export async function factsOfStored(
  history: History,
  files: readonly Stored[],
): Promise<(file: Stored) => FileFacts> {
  const found = new Map(files.map((file) => [keyOf(file), known.get(keyOf(file))]));
  const unknown = files.filter((file) => file.mode !== SUBMODULE_MODE && !found.get(keyOf(file)));
  const objects = [...new Set(unknown.map(({ object }) => object))];
  for await (const { object, size, bytes } of history.blobs(objects, LARGEST_SHOWN)) {
    if (known.size > MOST_REMEMBERED) known.clear();
    const link = keyOf({ mode: LINK_MODE, object });
    if (found.has(link)) remember(link, linkFacts(bytes));
    if (found.has(object)) remember(object, contentFacts(size, bytes));
  }
  function remember(key: string, facts: FileFacts): void {
    for (const map of [known, found]) map.set(key, facts);
  }
  return (file) => ({
    ...(found.get(keyOf(file)) ?? { kind: file.mode === SUBMODULE_MODE ? 'submodule' : 'unreadable' }),
    object: file.object,
    isExecutable: file.mode === EXECUTABLE_MODE,
  });
}

/** Undefined where nothing is there. Windows has no executable bit, so git keeps the committed one. */
export async function factsOnDisk(file: string, committed?: FileFacts): Promise<FileFacts | undefined> {
  try {
    const entry = await entryAt(file);
    if (!entry) return undefined;
    if (entry.isSymbolicLink()) return linkFacts(await readlink(file, 'buffer'));
    if (!entry.isFile()) return { kind: entry.isDirectory() ? 'folder' : 'unreadable' };
    const bytes = entry.size > LARGEST_SHOWN ? undefined : await unlessMissing(readFile(file));
    const isExecutable = process.platform === 'win32' ? committed?.isExecutable : (entry.mode & 0o100) !== 0;
    return { ...contentFacts(entry.size, bytes), isExecutable };
  } catch {
    return { kind: 'unreadable' };
  }
}

function linkFacts(bytes?: Buffer): FileFacts {
  return { kind: 'symlink', target: bytes?.toString('utf8', 0, LONGEST_LINK) };
}

const MARKS = { efbbbf: 'UTF-8 BOM', fffe: 'UTF-16 LE', feff: 'UTF-16 BE' } as const;

function contentFacts(size: number, bytes?: Buffer): FileFacts {
  if (!bytes) return { kind: 'large', size };
  const mark = Object.entries(MARKS).find(([hex]) => bytes.toString('hex', 0, 3).startsWith(hex))?.[1];
  const encoding = mark?.startsWith('UTF-16') ? mark : isUtf8(bytes) ? (mark ?? 'UTF-8') : 'other';
  const sniffed = encoding === 'other' ? bytes : bytes.subarray(0, SNIFFED_BYTES);
  if (!encoding.startsWith('UTF-16') && sniffed.includes(0)) return { kind: 'binary', size };

  const shown = decodeText(bytes);
  const trimmed = shown
    .split('\n')
    .map((line) => line.trim())
    .join('\n');
  // Without its zero bytes, UTF-16 has the line endings of any other text.
  const raw = bytes.toString('latin1').replaceAll('\0', '');
  const endings = Object.entries({ CRLF: /\r\n/, LF: /(?<!\r)\n/, CR: /\r(?!\n)/ })
    .flatMap(([name, pattern]) => (pattern.test(raw) ? name : []))
    .join(', ');
  const text: TextFacts = {
    encoding,
    endings,
    asShown: hashOf(shown),
    asTrimmed: hashOf(trimmed),
    spaces: shown.length - trimmed.length,
    isLfsPointer: shown.startsWith('version https://git-lfs.github.com/spec/'),
  };
  return { kind: 'text', size, text };
}

/** Empty for an empty text, which is also what the editor shows for a file that is not there. */
function hashOf(text: string): string {
  return text && createHash('sha256').update(text).digest('base64');
}
