import type { Usage as Spent } from '../../agents/runtime';
import type { Chunk, Failure, Usage } from '../dsh';

const BYTES_PER_TOKEN = 4;

/** What has come of one request to the model so far. */
export class ModelRequest {
  /** The length of its reasoning and text. */
  chars = 0;
  failure?: Failure;
  private bytes = 0;
  private usage?: Usage;

  take({ type, text = '', argumentsDelta = '', usage, reason }: Chunk): void {
    if (type === 'reasoning-delta' || type === 'text-delta') {
      this.chars += text.length;
      this.bytes += Buffer.byteLength(text);
    }
    this.bytes += Buffer.byteLength(argumentsDelta);
    this.usage = usage ?? this.usage;
    this.failure = reason?.failure;
  }

  /** What it cost although it failed. One that was refused, or never answered, is taken to cost nothing. */
  wasted(promptTokens: () => number): Spent | undefined {
    if (this.usage?.outputTokens) return { tokens: sum(this.usage) };
    if (this.bytes === 0 && this.failure?.code !== 'EMPTY_RESPONSE') return undefined;
    const tokens = promptTokens() + Math.ceil(this.bytes / BYTES_PER_TOKEN);
    return { tokens, estimated: tokens };
  }
}

export function sum({ inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 }: Usage): number {
  return inputTokens + outputTokens + cacheReadTokens + cacheWriteTokens;
}
