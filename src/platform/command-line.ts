import { existsSync } from 'node:fs';

/** A configured command as words. A string is split at spaces, except within quotes or a path that exists. */
export function commandWords(command: string | readonly string[]): string[] | undefined {
  if (typeof command !== 'string') return command.length > 0 ? [...command] : undefined;
  if (existsSync(command)) return [command];
  const words = command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? undefined;
  return words?.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}
