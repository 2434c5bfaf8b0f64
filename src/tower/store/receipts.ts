import { createHash } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod';
import type { Clock } from '../../platform/clock';
import { readTextIfPresent, writeAtomic } from '../../platform/files';
import type { Text } from '../../platform/phrase';
import type { Config } from '../config/schema';
import type { Repository } from '../git/repository';
import { textSchema } from '../model/records';

const receiptSchema = z.object({ passed: z.boolean(), summary: textSchema, at: z.string() });
export type Receipt = z.infer<typeof receiptSchema>;

interface ReceiptContext {
  repository: Repository;
  config: Config;
  clock: Clock;
}

/** A receipt is named after the tree and the commands, so it can never speak for another of either. */
function receiptFile({ repository, config }: ReceiptContext, tree: string): string {
  const commands = createHash('sha256').update(JSON.stringify(config['checks.commands'])).digest('hex');
  return join(repository.stateDir, 'receipts', `${tree}-${commands.slice(0, 16)}.json`);
}

export async function readReceipt(context: ReceiptContext, tree: string): Promise<Receipt | undefined> {
  if (context.config['checks.commands'].length === 0) return undefined;
  const text = await readTextIfPresent(receiptFile(context, tree));
  try {
    return text === undefined ? undefined : receiptSchema.parse(JSON.parse(text));
  } catch {
    // An unreadable receipt proves nothing, and the checks can run again.
    return undefined;
  }
}

export function writeReceipt(
  context: ReceiptContext,
  tree: string,
  passed: boolean,
  summary: Text,
): Promise<void> {
  const receipt: Receipt = { passed, summary, at: new Date(context.clock.now()).toISOString() };
  return writeAtomic(receiptFile(context, tree), JSON.stringify(receipt));
}
