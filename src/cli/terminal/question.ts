import { setTimeout as sleep } from 'node:timers/promises';
import { whenAborted } from '../../platform/events';

/** How long the keyboard must be quiet before a question that matters, and how often that is waited for. */
const QUIET_MS = 200;
const MOST_WAITS = 10;

const CTRL_C = '\x03';

/** Whether a person is there to see a question and answer it. */
export function canAsk(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY;
}

/** The same, for a command that may have been started as a background job. */
export async function isAttended(): Promise<boolean> {
  return canAsk() && (await import('./foreground')).isInForeground();
}

/** While keys are read, Ctrl-C arrives as one of them. This has it act as the signal would. */
export function interrupt(): void {
  process.emit('SIGINT');
}

/** Anything but yes is no, and so are Ctrl-C and Ctrl-D. */
export function askYesOrNo(question: string): Promise<boolean> {
  return ask(question);
}

/** The same, but what was typed or fed in before the question is no answer to it, and Ctrl-C stops the command. */
export async function askInEarnest(question: string, stopped: AbortSignal): Promise<boolean> {
  return (await dropTypedAhead()) && !stopped.aborted && ask(question, stopped);
}

async function ask(question: string, stopped?: AbortSignal): Promise<boolean> {
  const { createInterface } = await import('node:readline');
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  if (stopped) terminal.on('SIGINT', interrupt);
  const answered = new Promise<string | undefined>((resolve) => {
    terminal.once('close', () => resolve(undefined)).question(`${question} [y/N] `, resolve);
  });
  const stopListening = whenAborted(stopped, () => terminal.close());
  const answer = await answered;
  stopListening();
  terminal.close();
  if (answer === undefined) process.stdout.write('\n');
  return /^y(es)?$/i.test(answer?.trim() ?? '');
}

/** Gives false where the input never stops, as that of `yes`. */
async function dropTypedAhead(): Promise<boolean> {
  const { stdin } = process;
  let chunks = 0;
  const drop = (keys: Buffer): void => {
    chunks++;
    if (keys.includes(CTRL_C)) interrupt();
  };
  stdin.setRawMode(true).on('data', drop).resume();
  try {
    for (let waits = 0; waits < MOST_WAITS; waits++) {
      const before = chunks;
      await sleep(QUIET_MS);
      // On a busy machine the timer may come before input that has long been waiting.
      await sleep(1);
      if (chunks === before) return true;
    }
    return false;
  } finally {
    stdin.off('data', drop).pause().setRawMode(false);
  }
}
