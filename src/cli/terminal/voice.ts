import type { Command } from 'commander';
import { isRecord } from '../../platform/records';
import type { Action, Voice } from '../../platform/remedy';
import { parameterFor } from '../parameter-names';
import { pathFromHere } from '../paths';
import { commandLine, type GlobalOptions } from './command-line';

/** What stands in for text that an action leaves to its caller. */
const STAND_INS: Action['arguments'] = { report: 'Done.' };

/** Characters that a terminal does not show as they are. */
const UNPRINTED = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/** Gives each step a line, with a command that can be pasted into the shell that ran this one. */
export function terminalVoice(program: Command): Voice {
  return {
    separator: '\n',
    instruct(sentence, action) {
      const options = program.opts<GlobalOptions>();
      const words = ownCommand(program, action) ?? ['call', action.operation, asJson(action.arguments)];
      return `${sentence.replace(/\.$/, '')}: ${commandLine(words, { ...options, as: action.as ?? options.as })}`;
    },
  };
}

/** The action in the words of its operation's own command. Undefined where that command cannot express it. */
function ownCommand(program: Command, { operation, arguments: args }: Action): string[] | undefined {
  if (operation === 'config') return configCommand(args);
  if (operation === 'trust') {
    return ['config', 'trust', ...(typeof args.commit === 'string' ? ['--commit', args.commit] : [])];
  }
  // The only verdict that a remedy asks for is a person's approval.
  if (operation === 'review' && typeof args.missionId === 'string') return ['approve', args.missionId];
  const command = program.commands.find((each) => each.name() === operation);
  if (!command) return undefined;
  // A command with no place for a mission, such as `commit`, acts on its caller's.
  const unplaced = new Set(Object.keys(args).filter((name) => name !== 'missionId'));
  const take = (name: string, fallback?: unknown): string[] => {
    const parameter = parameterFor(name);
    // Only JSON can hold a map, such as that of the expected tips.
    if (isRecord(args[parameter])) return [];
    const values = [args[parameter] ?? fallback ?? []].flat().map(String).filter(Boolean);
    // The command would take a leading dash for an option.
    if (!values.some((value) => value.startsWith('-') || value.match(UNPRINTED))) unplaced.delete(parameter);
    return parameter === 'paths' ? values.map(pathFromHere) : values;
  };

  const positional = command.registeredArguments.flatMap((argument) => take(argument.name()));
  const options = command.options.flatMap((option) => {
    const name = option.attributeName();
    const flag = option.long ?? '';
    const values = take(name, option.mandatory ? STAND_INS[name] : undefined);
    // A flag such as --no-deps stands for the empty list.
    if (option.negate && Array.isArray(args[name])) return values.length === 0 ? [flag] : [];
    if (!option.required) return values.includes(String(!option.negate)) ? [flag] : [];
    return option.variadic && values.length > 0
      ? [flag, ...values]
      : values.flatMap((value) => [flag, value]);
  });
  return unplaced.size === 0 ? [operation, ...positional, ...options] : undefined;
}

function configCommand({ key, value, unset }: Action['arguments']): string[] {
  if (typeof key !== 'string') return ['config'];
  if (unset) return ['config', 'unset', key];
  // The step leaves the value to its reader.
  if (value === undefined) return ['config', 'set', key, 'VALUE'];
  const isBareWord = typeof value === 'string' && /^\p{L}[\p{L}\p{N}_./-]*$/u.test(value);
  return ['config', 'set', key, isBareWord ? value : asJson(value)];
}

function asJson(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(UNPRINTED, escape);
}
