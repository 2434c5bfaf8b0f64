/** Whether a person is there to see a question and answer it. */
export function canAsk(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY;
}

/** Anything but yes is no, and so are Ctrl-C and Ctrl-D. */
export async function askYesOrNo(question: string): Promise<boolean> {
  const { createInterface } = await import('node:readline');
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await new Promise<string | undefined>((resolve) => {
    terminal.once('close', () => resolve(undefined)).question(`${question} [y/N] `, resolve);
  });
  terminal.close();
  if (answer === undefined) process.stdout.write('\n');
  return /^y(es)?$/i.test(answer?.trim() ?? '');
}
