import { type Phrase, render } from '../../platform/phrase';
import { isRecord } from '../../platform/records';
import { GAP, printable } from '../../platform/text';
import type { Call, Item, Letter, Passage } from '../../tower/transcript/items';
import { escapeControls, Screen, type Span, type Style } from '../terminal/screen';
import { counted } from '../terminal/wording';
import type { News } from './feed';

export interface Printer {
  print(news: News): void;
  /** Ends a line that streamed text has left open. */
  endLine(): void;
}

const PROMPT_LINES = 4;
const DIFF_LINES = 30;
const NOTICE_STYLES = { info: 'dim', retry: 'yellow', error: 'red' } as const;

/** One line for each item, with all that is known of it. */
export function jsonPrinter(stream: NodeJS.WriteStream): Printer {
  const worded = (_: string, value: unknown): unknown => (isPhrase(value) ? render(value) : value);
  return {
    print: ({ agent, item, continues }) =>
      void stream.write(`${escapeControls(JSON.stringify({ agent, ...item, continues }, worded))}\n`),
    endLine: () => undefined,
  };
}

function isPhrase(value: unknown): value is Phrase {
  return isRecord(value) && 'template' in value;
}

/** The log for people. Unless `isFull`, it leaves out the reasoning, and shortens prompts, diffs and output. */
export class TextPrinter implements Printer {
  private readonly screen: Screen;
  private last?: { agent: string; id: string };
  private isLineOpen = false;

  constructor(
    private readonly stream: NodeJS.WriteStream,
    private readonly isFull: boolean,
  ) {
    this.screen = new Screen(stream);
  }

  print({ agent, item, continues }: News): void {
    if (this.isLeftOut(item)) return;
    const isNext = this.last?.agent === agent && this.last.id === item.id;
    if (!isNext) {
      this.endLine();
      if (this.last) this.screen.line();
      if (this.last?.agent !== agent) this.screen.line(['bold', `── ${agent}`], ['dim', `  ${timeOf(item)}`]);
    }
    this.last = { agent, id: item.id };
    if (item.kind === 'call') {
      if (!isNext) this.screen.line(...headOf(item), ['dim', continues ? '  (from above)' : '']);
      if (item.state !== 'running') this.showResult(item);
    } else if (item.kind === 'message') this.showLetter(item);
    else if (item.kind === 'notice') this.screen.line([NOTICE_STYLES[item.tone], `! ${render(item.text)}`]);
    else this.showPassage(item, isNext);
  }

  endLine(): void {
    if (this.isLineOpen) this.screen.line();
    this.isLineOpen = false;
  }

  /** A notice follows what a failed request had said, and the next try says it again. */
  private isLeftOut(item: Item): boolean {
    return ('isDropped' in item && item.isDropped === true) || (item.kind === 'reasoning' && !this.isFull);
  }

  private showPassage({ kind, text }: Passage, isNext: boolean): void {
    if (kind !== 'answer' && !isNext) this.screen.line(['dim', kind === 'prompt' ? 'Prompt:' : 'Reasoning:']);
    if (kind === 'prompt') {
      this.screen.indented(this.firstLines(text, PROMPT_LINES).join('\n'), 'dim');
      return;
    }
    this.stream.write(printable(text));
    this.isLineOpen = !text.endsWith('\n');
  }

  private showLetter({ from, text, waiting }: Letter): void {
    this.screen.line(['magenta', `> ${render(from)}:`], ['yellow', waiting ? `  ${render(waiting)}` : '']);
    this.screen.indented(text);
  }

  private showResult({ state, status, input, prose, edits, output, glimpse }: Call): void {
    if (input && this.isFull) this.screen.indented(input, 'dim');
    if (prose) this.screen.indented(prose);
    for (const { path, diff, added, removed } of edits) {
      this.screen.line(['dim', `  ${edits.length > 1 ? `${path}  ` : ''}+${added} −${removed}`]);
      this.screen.lines(this.firstLines(diff, DIFF_LINES).map((line) => [[styleOf(line), `  ${line}`]]));
    }
    const shown = this.isFull ? output : glimpse;
    if (shown) this.screen.indented(shown);
    if (status) {
      this.screen.line(state === 'done' ? ['dim', `  ${render(status)}`] : ['red', `  ✗ ${render(status)}`]);
    }
  }

  private firstLines(text: string, most: number): string[] {
    const lines = text.trimEnd().split('\n');
    if (this.isFull || lines.length <= most + 1) return lines;
    return [
      ...lines.slice(0, most),
      `${GAP} ${counted(lines.length - most, 'more line')}, which --full shows`,
    ];
  }
}

function headOf({ tool, title, subject, path }: Call): Span[] {
  if (tool === 'command' && subject) return [['cyan', `$ ${subject}`]];
  return [['cyan', `• ${[render(title), subject ?? path].filter(Boolean).join(' ')}`]];
}

function styleOf(line: string): Style {
  if (line.startsWith('+')) return 'green';
  return line.startsWith('-') ? 'red' : 'dim';
}

function timeOf({ at }: Item): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}
