import { toCodedError } from '../platform/errors';
import { whenAborted } from '../platform/events';
import type { Act } from './operation-command';
import type { Client } from './perform';
import { EXIT } from './session';
import { LiveView } from './terminal/live-view';
import { isAttended } from './terminal/question';
import { type Output, printJson, Screen } from './terminal/screen';

/** An edit in a worktree, or the death of a host, changes nothing that is watched. */
const LOOK_AGAIN_MS = 5000;

/** Repeats a command whenever the repository changes, until the person or the reader leaves. */
export async function watch(client: Client, act: Act): Promise<number> {
  const { session, stopped, progress } = client;
  const { stdout } = process;
  let isDue = false;
  let wake = (): void => undefined;
  const lookAgain = (): void => {
    isDue = true;
    wake();
  };
  const watcher = session.tower.watch(lookAgain);
  const timer = setInterval(lookAgain, LOOK_AGAIN_MS);
  const stopListening = whenAborted(stopped, lookAgain);
  // A reader that has gone, as `head` does, shows only when a write fails.
  stdout.once('error', () => session.leave());

  let view: LiveView | undefined;
  try {
    // A mistyped id is the command's error. Later ones may pass, and are only shown.
    let shown = await printedBy(act);
    if (stdout.isTTY && process.env.TERM !== 'dumb' && !client.options.json) {
      view = new LiveView(stdout, (await isAttended()) ? process.stdin : undefined, () => session.leave());
      progress.isHidden = () => true;
      stdout.on('resize', lookAgain);
    }
    const show = (text: string): void => (view ? view.show(text) : void stdout.write(text));
    show(shown);
    for (;;) {
      await new Promise<void>((resolve) => (isDue ? resolve() : (wake = resolve)));
      isDue = false;
      const text = stopped.aborted ? shown : await printedBy((outputs) => actOrExplain(client, act, outputs));
      if (stopped.aborted) break;
      if (text !== shown) show(view || client.options.json ? text : `\n${text}`);
      shown = text;
    }
  } finally {
    view?.close();
    stdout.off('resize', lookAgain);
    stopListening();
    clearInterval(timer);
    watcher.dispose();
  }
  // Being stopped is its ordinary end.
  return (process.exitCode = EXIT.done);
}

async function printedBy(act: Act): Promise<string> {
  const { isTTY, columns } = process.stdout;
  let text = '';
  const output: Output = { isTTY, columns, write: (more) => (text += more) };
  await act({ stdout: output, stderr: output });
  return text;
}

async function actOrExplain({ options }: Client, act: Act, outputs: Parameters<Act>[0]): Promise<number> {
  try {
    return await act(outputs);
  } catch (cause) {
    const error = toCodedError(cause);
    const { stdout } = outputs ?? process;
    if (options.json) printJson({ ok: false, error }, stdout);
    else new Screen(stdout).line(['red', 'error'], ['dim', ` [${error.code}] `], error.message);
    return EXIT.error;
  }
}
