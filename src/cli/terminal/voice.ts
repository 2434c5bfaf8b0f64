import type { Command } from 'commander';
import type { Action, Voice } from '../../platform/remedy';
import { parameterFor } from '../parameter-names';
import { pathFromHere } from '../paths';
import type { GlobalOptions } from '../session';

/** What stands in for text that an action leaves to its caller. */
const STAND_INS: Action['arguments'] = { report: 'Done.' };

/** Gives each step a line, with a command that can be pasted into the shell that ran this one. */
export function terminalVoice(program: Command): Voice {
  return {
    separator: '\n',
    instruct(sentence, action) {
      const { C: folder, as } = program.opts<GlobalOptions>();
      const actor = action.as ?? as;
      const words = [
        ...(ownCommand(program, action) ?? ['call', action.operation, JSON.stringify(action.arguments)]),
        ...(actor === undefined ? [] : ['--as', actor]),
        ...(folder === undefined ? [] : ['-C', process.cwd()]),
      ];
      return `${sentence.replace(/\.$/, '')}: \`tower ${words.map(quoted).join(' ')}\``;
    },
  };
}

/** The action in the words of its operation's own command. Undefined where that command cannot express it. */
function ownCommand(program: Command, { operation, arguments: args }: Action): string[] | undefined {
  const command = program.commands.find((each) => each.name() === operation);
  if (!command) return undefined;
  // A command with no place for a mission, such as `commit`, acts on its caller's.
  const unplaced = new Set(Object.keys(args).filter((name) => name !== 'missionId'));
  const take = (name: string, fallback?: unknown): string[] => {
    const parameter = parameterFor(name);
    const values = [args[parameter] ?? fallback ?? []].flat().map(String).filter(Boolean);
    // The command would take such a value for an option.
    if (!values.some((value) => value.startsWith('-'))) unplaced.delete(parameter);
    return parameter === 'paths' ? values.map(pathFromHere) : values;
  };

  const positional = command.registeredArguments.flatMap((argument) => take(argument.name()));
  const options = command.options.flatMap((option) => {
    const name = option.attributeName();
    const flag = option.long ?? '';
    const values = take(name, option.mandatory ? STAND_INS[name] : undefined);
    if (!option.required) return values.includes(String(!option.negate)) ? [flag] : [];
    return option.variadic && values.length > 0
      ? [flag, ...values]
      : values.flatMap((value) => [flag, value]);
  });
  return unplaced.size === 0 ? [operation, ...positional, ...options] : undefined;
}

/** On Windows, double quotes suit cmd and PowerShell alike, but only single ones keep PowerShell from expanding. */
function quoted(word: string): string {
  if (/^[\p{L}\p{N}_./:=+-]+$/u.test(word)) return word;
  if (process.platform !== 'win32') return `'${word.replaceAll("'", "'\\''")}'`;
  return /["%$`!\u201c-\u201e]/.test(word) ? `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'` : `"${word}"`;
}
