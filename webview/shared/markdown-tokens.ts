import MarkdownIt, { type Token } from 'markdown-it';

export type { Token };

/** Beyond these a text is shown as it was written, since parsing or drawing it could hold up the page. */
const MOST_CHARS = 60_000;
const MOST_CELLS = 20_000;
const MOST_TOKENS = 20_000;
const MOST_LEVELS = 24;
const MOST_URL_CHARS = 2000;

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true, maxNesting: MOST_LEVELS });
// A line such as `[tests]: FAILED` would be taken for the definition of a link, and vanish.
parser.disable('reference');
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

/** Undefined for a text that is too much to render, or that would lose words. */
export function tokensOf(text: string): Token[] | undefined {
  if (text.length > MOST_CHARS || mostCells(text) > MOST_CELLS) return undefined;
  const tokens = parser.parse(text, {});
  const count = tokens.reduce((sum, { children }) => sum + 1 + (children?.length ?? 0), 0);
  // The parser drops what lies deeper than its limit.
  const isTooDeep = tokens.some(({ level }) => level >= MOST_LEVELS - 1);
  return isTooDeep || count > MOST_TOKENS || dropsCells(text, tokens) ? undefined : tokens;
}

/** The parser cuts a row to the width of the table's head, and a `|` in a command makes a row wider. */
function dropsCells(text: string, tokens: Token[]): boolean {
  const lines = text.split(/\r\n?|\n/);
  const cellsIn = (line = ''): number =>
    line.replace(/^[\s>]*\|?|(?<!\\)\|\s*$/g, '').split(/(?<!\\)\|/).length;
  return tokens.some(({ type, map }) => {
    if (type !== 'table_open' || !map) return false;
    const [, rule, ...rows] = lines.slice(...map);
    return rows.some((row) => cellsIn(row) > cellsIn(rule));
  });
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
