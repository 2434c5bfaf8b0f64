import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import { canAsk } from './question';

/** Statuses of a command that was told to end. Whoever did that has no use for its last words. */
const STOPPED = (['SIGHUP', 'SIGINT', 'SIGTERM'] as const).map((signal) => 128 + constants.signals[signal]);

/** Keeps what a command printed in sight, in a terminal that closes when this process ends. */
export async function holdOpen(): Promise<void> {
  const status = Number(process.exitCode ?? 0);
  if (!canAsk()) return;
  if (!STOPPED.includes(status)) {
    const terminal = createInterface({ input: process.stdin, output: process.stdout });
    await new Promise((resolve) => {
      for (const signal of ['SIGHUP', 'SIGTERM']) process.once(signal, resolve);
      terminal.on('error', resolve).once('close', () => resolve(undefined));
      terminal.question(`\nExit status ${status}. Press Enter to close this terminal. `, resolve);
    });
    terminal.close();
  }
  // For any other status, the editor would show an error of its own.
  process.exitCode = 0;
}
