import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../../platform/errors';
import { headAndTail, printable, tail } from '../../platform/text';

const LOG_HALF_BYTES = 512 * 1024;
const QUOTED_CHARS = 4000;

/** Keeps the start of the output, written as it comes, and its end. A failing disk costs the file, and nothing else. */
export class BoundedLog {
  /** Why the file is incomplete. */
  failure?: string;
  private file?: number;
  private total = 0;
  private commandStart = 0;
  private end: Buffer[] = [];
  private endBytes = 0;

  constructor(readonly path: string) {
    this.attempt(() => {
      mkdirSync(dirname(path), { recursive: true });
      this.file = openSync(path, 'w');
    });
  }

  write(chunk: Buffer): void {
    if (this.total < LOG_HALF_BYTES) this.append(chunk.subarray(0, LOG_HALF_BYTES - this.total));
    this.total += chunk.length;
    this.end.push(chunk);
    this.endBytes += chunk.length;
    if (this.endBytes > 2 * LOG_HALF_BYTES) {
      this.end = [this.lastBytes(LOG_HALF_BYTES)];
      this.endBytes = LOG_HALF_BYTES;
    }
  }

  startCommand(command: string): void {
    this.commandStart = this.total;
    this.write(Buffer.from(`$ ${command}\n`));
  }

  ending(): string {
    return tail(printable(this.lastBytes(32_000).toString()).trim(), QUOTED_CHARS);
  }

  /** Both ends of the last command's output, as far as that is still in memory. */
  excerpt(): string {
    const output = printable(this.lastBytes(this.total - this.commandStart).toString());
    return headAndTail(output.trim(), QUOTED_CHARS);
  }

  close(): void {
    const unwritten = this.total - LOG_HALF_BYTES;
    if (unwritten > LOG_HALF_BYTES) {
      this.append(`\n[${unwritten - LOG_HALF_BYTES} bytes left out]\n`);
    }
    if (unwritten > 0) this.append(this.lastBytes(Math.min(unwritten, LOG_HALF_BYTES)));
    const { file } = this;
    this.file = undefined;
    if (file !== undefined) this.attempt(() => closeSync(file));
  }

  /** Nothing is written after a failure, so that the file has no hole in its middle. */
  private append(content: Buffer | string): void {
    const { file } = this;
    if (file !== undefined && this.failure === undefined) this.attempt(() => writeFileSync(file, content));
  }

  private attempt(access: () => void): void {
    try {
      access();
    } catch (error) {
      this.failure ??= messageOf(error);
    }
  }

  private lastBytes(count: number): Buffer {
    return Buffer.concat(this.end).subarray(-count);
  }
}
