import { type ComponentChildren, createContext, type JSX } from 'preact';
import { useContext } from 'preact/hooks';
import { t } from './l10n';

export interface Place {
  path: string;
  line?: number;
}

interface Files {
  /** The panel decides whether the file may be opened. */
  open: (place: Place) => void;
  /** Names that are files although they do not look like paths, such as `README.md`. */
  known: ReadonlySet<string>;
}

/** Where no page provides it, paths are plain text. */
export const FileLinks = createContext<Files | undefined>(undefined);

const MOST_PATH_CHARS = 500;
const MOST_LINKS = 200;

/** Reads `a/b.ts`, `a/b.ts:12:3` or `a/b.ts#L12`. Undefined for what cannot be in the worktree. */
export function placeIn(text: string): Place | undefined {
  if (text.length > MOST_PATH_CHARS) return undefined;
  const [, path = '', line] = /^(?:\.[\\/])?(.*?)(?:(?::|#L)(\d{1,8})(?:[:-]L?\d+)?|#.*)?$/s.exec(text) ?? [];
  const isOutside = /^[\\/~]|:/.test(path) || path.split(/[\\/]/).includes('..');
  return path === '' || isOutside ? undefined : { path, line: Number(line) || undefined };
}

export function FileLink({ place, children }: { place?: Place; children: ComponentChildren }): JSX.Element {
  const files = useContext(FileLinks);
  if (!files || !place) return <>{children}</>;
  // An anchor wraps with the text around it, as a button does not. It has no address for the editor to follow.
  const open = (event: Event): void => {
    event.preventDefault();
    event.stopPropagation();
    files.open(place);
  };
  return (
    <a
      class="file-link"
      role="link"
      tabIndex={0}
      title={t('Open {0}', place.path)}
      onClick={open}
      onKeyDown={(event) => event.key === 'Enter' && open(event)}
    >
      {children}
    </a>
  );
}

/** Chinese and Japanese put no space around a path, so their characters are part of one only in a known file's name. */
const WORD = /(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}_@~./\\:#+-])+/gu;

/** Plain text in which the words that look like paths open their files. */
export function WithPaths({ text }: { text: string }): JSX.Element {
  const known = useContext(FileLinks)?.known;
  if (!known) return <>{text}</>;
  const whole = placeIn(text);
  if (whole && known.has(whole.path)) return <FileLink place={whole}>{text}</FileLink>;

  const parts: ComponentChildren[] = [];
  let end = 0;
  for (const { 0: run, index } of text.matchAll(WORD)) {
    if (run.length > MOST_PATH_CHARS || !run.includes('.')) continue;
    const word = run.replace(/[.:]+$/, '');
    // Git writes a/ and b/ before the two sides of a file.
    const place =
      [word, word.replace(/^[ab]\//, '')].map(placeIn).find((each) => known.has(each?.path ?? '')) ??
      likelyPath(word);
    if (!place) continue;
    parts.push(text.slice(end, index), <FileLink place={place}>{word}</FileLink>);
    end = index + word.length;
    if (parts.length >= 2 * MOST_LINKS) break;
  }
  return <>{[...parts, text.slice(end)]}</>;
}

function likelyPath(word: string): Place | undefined {
  const place = placeIn(word);
  return place && /\.[a-z]\w{0,7}$/i.test(place.path) && (place.line ?? /[\\/]/.test(place.path))
    ? place
    : undefined;
}
