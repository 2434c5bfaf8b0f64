import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { printable, tail } from '../../platform/text';

const LOG_HALF_BYTES = 512 * 1024;

/** Keeps the start of the output, written as it comes, and its end. */
export class BoundedLog {
  private readonly file: number;
  private total = 0;
  private end: Buffer[] = [];
  private endBytes = 0;

  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true });
    this.file = openSync(path, 'w');
  }

  write(chunk: Buffer): void {
    if (this.total < LOG_HALF_BYTES) writeSync(this.file, chunk.subarray(0, LOG_HALF_BYTES - this.total));
    this.total += chunk.length;
    this.end.push(chunk);
    this.endBytes += chunk.length;
    if (this.endBytes > 2 * LOG_HALF_BYTES) {
      this.end = [this.lastBytes(LOG_HALF_BYTES)];
      this.endBytes = LOG_HALF_BYTES;
    }
  }

  ending(): string {
    return tail(printable(this.lastBytes(32_000).toString()).trim(), 4000);
  }

  close(): void {
    const unwritten = this.total - LOG_HALF_BYTES;
    if (unwritten > LOG_HALF_BYTES) {
      writeSync(this.file, `\n[${unwritten - LOG_HALF_BYTES} bytes left out]\n`);
    }
    if (unwritten > 0) writeSync(this.file, this.lastBytes(Math.min(unwritten, LOG_HALF_BYTES)));
    closeSync(this.file);
  }

  private lastBytes(count: number): Buffer {
    return Buffer.concat(this.end).subarray(-count);
  }
}
