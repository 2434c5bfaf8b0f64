import type * as StringWidth from 'string-width';
import { printable } from '../../platform/text';
import { commandLine, type GlobalOptions } from './command-line';

const STYLES = { plain: 0, bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 };
export type Style = keyof typeof STYLES;

/** Text, with or without a style. The style is given apart, so that escape codes in the text can be removed. */
export type Span = string | readonly [Style, string];

const GAP = '  ';
const NARROWEST_COLUMN = 20;

function partsOf(span: Span): readonly [Style, string] {
  return typeof span === 'string' ? ['plain', span] : span;
}

/** In cells of a terminal. The library takes long to load, and plain ASCII does not need it. */
function stringWidth(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- `import()` would make every caller asynchronous.
  return (require('string-width') as typeof StringWidth).default(text);
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ').trim();
}

/** Cuts text to so many cells of a terminal, between whole characters, and marks the cut. */
export function clip(text: string, most: number): string {
  if (stringWidth(text) <= most) return text;
  let kept = '';
  let used = 0;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    used += stringWidth(segment);
    if (used >= most) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** What a screen needs of a stream. */
export interface Output {
  isTTY: boolean;
  columns?: number;
  write(text: string): unknown;
}

/** The only way to a person's terminal. Escape codes in the text it is given are removed. */
export class Screen {
  readonly isTerminal: boolean;
  private readonly hasColour: boolean;

  constructor(
    private readonly stream: Output,
    private readonly options: GlobalOptions = {},
  ) {
    this.isTerminal = stream.isTTY;
    this.hasColour = this.isTerminal && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  }

  line(...spans: Span[]): void {
    this.lines([spans]);
  }

  lines(lines: readonly (readonly Span[])[]): void {
    this.stream.write(lines.map((spans) => `${spans.map((span) => this.paint(span)).join('')}\n`).join(''));
  }

  done(text: string): void {
    this.line(['green', '✓ '], text);
  }

  warn(text: string): void {
    this.line(['yellow', '! '], text);
  }

  warnOfNotes(notes: readonly { detail: string; remedy: string }[] = []): void {
    for (const { detail, remedy } of notes) this.warn(`${detail}\n${remedy}`);
  }

  warnAll(warnings: readonly string[] = []): void {
    for (const warning of warnings) this.warn(warning);
  }

  /** A command for the reader to paste. */
  command(...words: string[]): string {
    return commandLine(words, this.options);
  }

  next(text: string): void {
    this.line(['dim', text]);
  }

  indented(text: string, style: Style = 'plain'): void {
    this.lines(
      text
        .trimEnd()
        .split('\n')
        .map((line) => [[style, line && `  ${line}`]]),
    );
  }

  /** Columns that are empty throughout are left out. On a terminal, the widest is cut to fit. */
  table(headings: readonly string[], rows: readonly (readonly Span[])[]): void {
    const columns = headings
      .map((heading, index) =>
        [['dim', heading] as const, ...rows.map((row) => row[index] ?? '')].map(partsOf),
      )
      .map((cells) => cells.map(([style, text]) => ({ style, text: oneLine(text) })))
      .filter(([, ...cells]) => cells.some(({ text }) => text !== ''))
      .map((cells) => ({ cells, width: Math.max(...cells.map(({ text }) => stringWidth(text))) }));

    const room = (this.stream.columns || Infinity) - GAP.length * (columns.length - 1);
    while (columns.reduce((sum, { width }) => sum + width, 0) > room) {
      const widest = columns.reduce((best, column) => (column.width > best.width ? column : best));
      if (widest.width <= NARROWEST_COLUMN) break;
      widest.width--;
    }
    for (let row = 0; row <= rows.length; row++) {
      const cells = columns.map(({ cells: { [row]: cell }, width }) => {
        const text = clip(cell?.text ?? '', width);
        return this.paint([cell?.style ?? 'plain', text]) + ' '.repeat(width - stringWidth(text));
      });
      this.stream.write(`${cells.join(GAP).trimEnd()}\n`);
    }
  }

  private paint(span: Span): string {
    const [style, text] = partsOf(span);
    const safe = printable(text);
    return this.hasColour && style !== 'plain' && safe ? `\x1b[${STYLES[style]}m${safe}\x1b[0m` : safe;
  }
}

export function printJson(value: unknown, stream: Output = process.stdout): void {
  stream.write(`${escapeControls(JSON.stringify(value, undefined, stream.isTTY ? 2 : undefined))}\n`);
}

/** JSON leaves a few control characters unescaped, on which a terminal would act. */
export function escapeControls(json: string): string {
  return json.replace(
    /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
