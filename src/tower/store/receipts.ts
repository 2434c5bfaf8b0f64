import { createHash } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod';
import type { Clock } from '../../platform/clock';
import { namesIn, readTextIfPresent, writeAtomic } from '../../platform/files';
import type { Text } from '../../platform/phrase';
import { type Config, sandboxLimits } from '../config/schema';
import type { Repository } from '../git/repository';
import { textSchema } from '../model/values';

const receiptSchema = z.object({
  passed: z.boolean(),
  summary: textSchema,
  at: z.string(),
  /** The command passed and left no file behind, so no later command can need it to run again. */
  leftNothing: z.boolean().optional(),
  /** It passed only on a retry. */
  flaky: z.boolean().optional(),
  /** The shell could not find the program. */
  notFound: z.boolean().optional(),
  /** It passed in the sandbox. */
  sandboxed: z.boolean().optional(),
  /** It failed in the sandbox, under these settings. */
  sandboxLimits: z.string().optional(),
});

/** What became of one command on one tree. */
export type Receipt = z.infer<typeof receiptSchema>;

/** What the receipts say of all the configured commands on one tree. */
export interface Verdict {
  passed: boolean;
  summary: Text;
  /** The command that failed. */
  command?: string;
  notFound?: boolean;
}

interface ReceiptContext {
  repository: Repository;
  config: Config;
  clock: Clock;
}

/** Undefined while a command has not run and none has failed, and where no command is configured. */
export async function readVerdict(context: ReceiptContext, tree: string): Promise<Verdict | undefined> {
  const commands = context.config['checks.commands'];
  if (commands.length === 0) return undefined;
  const receipts = await readReceipts(context, tree, commands);
  const failed = receipts.findIndex((receipt) => receipt?.passed === false);
  const failure = receipts[failed];
  if (failure) {
    return { passed: false, summary: failure.summary, command: commands[failed], notFound: failure.notFound };
  }
  if (receipts.every(Boolean)) return { passed: true, summary: 'All checks passed.' };
  // Earlier releases gave one receipt for the whole list.
  const whole = receipts.some(Boolean) ? undefined : await readInForce(context, tree, commands);
  return whole && { passed: whole.passed, summary: whole.summary };
}

export function readReceipt(
  context: ReceiptContext,
  tree: string,
  command: string,
): Promise<Receipt | undefined> {
  return readInForce(context, tree, [command]);
}

/** In the order of the commands. */
export function readReceipts(
  context: ReceiptContext,
  tree: string,
  commands: readonly string[],
): Promise<(Receipt | undefined)[]> {
  return Promise.all(commands.map((command) => readReceipt(context, tree, command)));
}

export function writeReceipt(
  context: ReceiptContext,
  tree: string,
  command: string,
  outcome: Omit<Receipt, 'at'>,
): Promise<void> {
  const receipt: Receipt = { ...outcome, at: new Date(context.clock.now()).toISOString() };
  return writeAtomic(fileOf(context, tree, [command]), JSON.stringify(receipt));
}

export async function damagedReceipts({ stateDir }: Repository): Promise<string[]> {
  const damaged: string[] = [];
  for (const name of (await namesIn(join(stateDir, 'receipts'))).filter((each) => each.endsWith('.json'))) {
    const file = join(stateDir, 'receipts', name);
    if (!(await readFile(file).catch(() => undefined))) damaged.push(file);
  }
  return damaged;
}

/** A receipt is named after the tree and the command, so it can never speak for another of either. */
function fileOf({ repository }: ReceiptContext, tree: string, commands: readonly string[]): string {
  const digest = createHash('sha256').update(JSON.stringify(commands)).digest('hex');
  return join(repository.stateDir, 'receipts', `${tree}-${digest.slice(0, 16)}.json`);
}

/** Where the sandbox is required, a pass outside it does not count. Nor does a failure in another sandbox. */
async function readInForce(
  context: ReceiptContext,
  tree: string,
  commands: readonly string[],
): Promise<Receipt | undefined> {
  const receipt = await readFile(fileOf(context, tree, commands));
  const mode = context.config['sandbox.commands'];
  if (receipt?.passed) return mode === 'required' && !receipt.sandboxed ? undefined : receipt;
  if (receipt?.sandboxLimits === undefined) return receipt;
  return mode !== 'off' && receipt.sandboxLimits === sandboxLimits(context.config) ? receipt : undefined;
}

async function readFile(file: string): Promise<Receipt | undefined> {
  const text = await readTextIfPresent(file);
  try {
    return text === undefined ? undefined : receiptSchema.parse(JSON.parse(text));
  } catch {
    // An unreadable receipt proves nothing, and the checks can run again.
    return undefined;
  }
}
