import { emitKeypressEvents, type Key } from 'node:readline';
import wrapAnsi from 'wrap-ansi';
import { clip, Screen } from './screen';

// The terminal's second screen, without a cursor. Wrapping is off, so that a misjudged width cannot scroll it.
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l';
const LEAVE = '\x1b[?7h\x1b[?25h\x1b[?1049l';

/** A text that fills the terminal and is replaced in place. With a keyboard, it scrolls. */
export class LiveView {
  private text = '';
  private top = 0;

  constructor(
    private readonly output: NodeJS.WriteStream,
    private readonly keyboard: NodeJS.ReadStream | undefined,
    private readonly onQuit: () => void,
  ) {
    if (keyboard) emitKeypressEvents(keyboard);
    // The keyboard fails once the terminal has been closed.
    keyboard?.on('keypress', this.onKey).on('error', onQuit);
    output.on('resize', this.draw);
    process.on('exit', this.leave);
    this.enter();
  }

  show(text: string): void {
    this.text = text;
    this.draw();
  }

  /** The last text stays on the ordinary screen. */
  close(): void {
    process.off('exit', this.leave);
    this.output.off('resize', this.draw);
    this.keyboard?.off('keypress', this.onKey).pause();
    this.leave();
    this.output.write(this.text);
  }

  /** The rows above the one that names the keys. A terminal that does not know its size says 0. */
  private get height(): number {
    return Math.max((this.output.rows || 24) - 1, 1);
  }

  private readonly enter = (): void => {
    this.keyboard?.setRawMode(true);
    this.output.write(ENTER);
    this.draw();
  };

  private readonly leave = (): void => {
    this.output.write(LEAVE);
    this.keyboard?.setRawMode(false);
  };

  private readonly draw = (): void => {
    const { output, height } = this;
    const width = output.columns || 80;
    const lines = wrapAnsi(this.text.trimEnd().replaceAll('\t', '    '), width, {
      hard: true,
      trim: false,
    }).split('\n');
    const top = (this.top = Math.max(Math.min(this.top, lines.length - height), 0));
    const rows = Array.from(
      { length: height },
      (_, row) => `\x1b[${row + 1}H\x1b[K${lines[top + row] ?? ''}`,
    );
    const place = `Lines ${top + 1}-${top + height} of ${lines.length}.${this.keyboard ? ' ↑ ↓ scroll.' : ''} `;
    const keys = `${lines.length > height ? place : ''}Watching; ${this.keyboard ? 'q' : 'Ctrl-C'} ends it.`;
    const write = (footer: string): boolean =>
      output.write(`${rows.join('')}\x1b[${height + 1}H\x1b[K${footer.trimEnd()}`);
    new Screen({ isTTY: true, write }).next(clip(keys, width));
  };

  private readonly onKey = (_: unknown, { name = '', ctrl }: Key): void => {
    if (name === 'q' || (ctrl && (name === 'c' || name === 'd'))) this.onQuit();
    else if (ctrl && name === 'z') this.suspend();
    else this.scroll(name);
  };

  private scroll(key: string): void {
    const { height } = this;
    const moves: Partial<Record<string, number>> = {
      ...{ up: -1, down: 1, k: -1, j: 1, home: -Infinity, end: Infinity },
      ...{ pageup: -height, pagedown: height, space: height },
    };
    this.top += moves[key] ?? 0;
    this.draw();
  }

  private suspend(): void {
    if (process.platform === 'win32') return;
    this.leave();
    // This stops the whole job, as the terminal would, and returns when that is continued.
    process.kill(0, 'SIGTSTP');
    this.enter();
  }
}
