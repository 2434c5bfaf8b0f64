import MarkdownIt, { type Token } from 'markdown-it';

export type { Token };

/** Beyond these a text is shown as it was written, since parsing or drawing it could hold up the page. */
const MOST_CHARS = 60_000;
const MOST_CELLS = 20_000;
const MOST_TOKENS = 20_000;
const MOST_LEVELS = 24;
const MOST_URL_CHARS = 2000;

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true, maxNesting: MOST_LEVELS });
// Otherwise `README.md` and `main.rs` would be web addresses.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// A link of any other kind stays as it was written.
parser.validateLink = (url) => url.length <= MOST_URL_CHARS && (isWebAddress(url) || !hasScheme(url));

export function isWebAddress(url: string): boolean {
  return /^https?:\/\/[^/\\]/i.test(url);
}

/** Neither a drive letter nor the line in `main.ts:12` makes one. */
function hasScheme(url: string): boolean {
  return /^(\/\/|%5C%5C|[a-z][a-z\d+.-]+:(?!\d+(:\d+)?$))/i.test(url);
}

export function decoded(url: string): string {
  return parser.normalizeLinkText(url);
}

/** Undefined for a text that is too much to render. */
export function tokensOf(text: string): Token[] | undefined {
  if (text.length > MOST_CHARS || mostCells(text) > MOST_CELLS) return undefined;
  const tokens = parser.parse(text, {});
  const count = tokens.reduce((sum, { children }) => sum + 1 + (children?.length ?? 0), 0);
  // The parser drops what lies deeper than its limit.
  const isTooDeep = tokens.some(({ level }) => level >= MOST_LEVELS - 1);
  return isTooDeep || count > MOST_TOKENS ? undefined : tokens;
}

/** Each row of a table is filled up to the width of its head, so a short text can ask for very many cells. */
function mostCells(text: string): number {
  let [cells, width] = [0, 0];
  for (const line of text.split(/\r\n?|\n/)) {
    width = /^[ \t]*$/.test(line) ? 0 : Math.max(width, line.split('|').length - 1);
    cells += width;
  }
  return cells;
}
