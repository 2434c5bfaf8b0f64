import { steadyTime } from '../../platform/clock';
import { clip, oneLine, type Output, Screen } from './screen';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

/** On a terminal, one line that is redrawn and then removed. Elsewhere a line for each step, if it is logged or a wait. */
export class Progress {
  readonly isLive: boolean;
  /** While this holds, the line is not drawn, since a question has its place. */
  isHidden = (): boolean => false;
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

  /** On a terminal, what is written here takes the place of the progress line, which is then drawn below it. */
  get above(): Output {
    const { stream } = this;
    const write = (text: string): boolean =>
      stream.write(this.isLive && !this.isHidden() ? CLEAR_LINE + text : text);
    return { isTTY: stream.isTTY, write };
  }

  warn(text: string): void {
    new Screen(this.above).warn(text);
  }

  end(): void {
    this.step = '';
    if (!this.timer) return;
    clearInterval(this.timer);
    this.timer = undefined;
    if (!this.isHidden()) this.stream.write(CLEAR_LINE);
  }

  private draw(): void {
    if (this.isHidden()) return;
    const elapsed = steadyTime() - this.startedAt;
    const frame = FRAMES.charAt(Math.floor(elapsed / FRAME_MS) % FRAMES.length);
    const line = `${frame} ${Math.floor(elapsed / 1000)}s ${this.step}`;
    this.stream.write(CLEAR_LINE + clip(line, (this.stream.columns || 80) - 1));
  }
}
