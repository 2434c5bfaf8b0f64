import { steadyTime } from '../../platform/clock';
import { clip, oneLine, Screen } from './screen';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

/** On a terminal, one line that is redrawn and then removed. Elsewhere a line for each step, if it is logged or a wait. */
export class Progress {
  readonly isLive: boolean;
  private readonly startedAt = steadyTime();
  private timer?: NodeJS.Timeout;
  private step = '';

  constructor(
    private readonly stream: NodeJS.WriteStream,
    private readonly options: { isLogged: boolean },
  ) {
    this.isLive = stream.isTTY && process.env.TERM !== 'dumb';
  }

  show(text: string, kind?: 'wait'): void {
    const step = oneLine(text);
    if (step === this.step) return;
    this.step = step;
    if (this.isLive) this.timer ??= setInterval(() => this.draw(), FRAME_MS);
    else if (this.options.isLogged || kind === 'wait') this.stream.write(`${step}\n`);
  }

  /** On a terminal the warning takes the place of the progress line, which is then drawn below it. */
  warn(text: string): void {
    if (this.isLive) this.stream.write(CLEAR_LINE);
    new Screen(this.stream).warn(text);
  }

  end(): void {
    if (!this.timer) return;
    clearInterval(this.timer);
    this.timer = undefined;
    this.stream.write(CLEAR_LINE);
  }

  private draw(): void {
    const elapsed = steadyTime() - this.startedAt;
    const frame = FRAMES.charAt(Math.floor(elapsed / FRAME_MS) % FRAMES.length);
    const line = `${frame} ${Math.floor(elapsed / 1000)}s ${this.step}`;
    this.stream.write(CLEAR_LINE + clip(line, (this.stream.columns || 80) - 1));
  }
}
