import { existsSync } from 'node:fs';

/** A configured command as words. A string is split at spaces, except within quotes or a path that exists. */
export function commandWords(command: string | readonly string[]): string[] | undefined {
  if (typeof command !== 'string') return command.length > 0 ? [...command] : undefined;
  if (existsSync(command)) return [command];
  const words = command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? undefined;
  return words?.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

/** Why cmd.exe would not do what a command says, though it would report no failure. */
export function whyCmdCannotRun(command: string, cwd: string): string | undefined {
  if (/[\r\n]/.test(command.trim())) {
    return 'cmd.exe would run only the first line of this command. Make each line a command of its own, or join them with &&.';
  }
  // The real path of a folder on a mapped drive has this form too.
  if (/^[\\/]{2}/.test(cwd)) {
    return `cmd.exe cannot run in the network folder ${cwd}. Use a local drive; for missions, set worktrees.root to a folder on one.`;
  }
  return undefined;
}
