import type { Command, Option } from 'commander';
import { type Place, type Suggestion, valuesFor } from './values';

interface Reading {
  command: Command;
  /** The arguments that the command has been given. */
  given: string[];
  /** The option whose value may come next. */
  open?: Option;
  /** After `--`, no word is an option. */
  isLiteral?: boolean;
  folder?: string;
}

/** What may complete the last of a command line's words. It reads the same declarations as the parser does. */
export async function suggest(program: Command, words: readonly string[]): Promise<Suggestion[] | 'files'> {
  const current = words.at(-1) ?? '';
  const found = await candidates(read(program, words.slice(0, -1)), current);
  if (found === 'files') return found;
  return found.filter(({ word }) => word.toLowerCase().startsWith(current.toLowerCase()));
}

function read(program: Command, words: readonly string[]): Reading {
  const reading: Reading = { command: program, given: [] };
  for (const word of words) {
    const { command, given, open, isLiteral } = reading;
    const subcommand = given.length === 0 && command.commands.find((each) => each.name() === word);
    if (open && !(open.variadic && word.startsWith('-'))) {
      if (open.short === '-C') reading.folder = word;
      if (!open.variadic) reading.open = undefined;
    } else if (isLiteral) given.push(word);
    else if (word === '--') Object.assign(reading, { isLiteral: true, open: undefined });
    else if (word.startsWith('-') && word !== '-') reading.open = optionWithValue(command, word);
    else if (subcommand) reading.command = subcommand;
    else given.push(word);
  }
  return reading;
}

async function candidates(reading: Reading, current: string): Promise<Suggestion[] | 'files'> {
  const { command, given, open, isLiteral, folder } = reading;
  const place = (source: Place['source']): Place => ({ command, source, folder });
  const isOption = current.startsWith('-') && !isLiteral;
  if (open && !(open.variadic && isOption)) return valuesFor(place(open));
  const help = command.createHelp();
  if (isOption) {
    const [flag = '', value] = current.split('=');
    const option = value === undefined ? undefined : optionWithValue(command, flag);
    if (option) {
      const values = await valuesFor(place(option));
      return values === 'files' ? [] : values.map((each) => ({ ...each, word: `${flag}=${each.word}` }));
    }
    const options = [...help.visibleOptions(command), ...inherited(command)];
    return options.map(({ long, short = '', description }) => ({ word: long ?? short, description }));
  }
  if (command.commands.length > 0) {
    const wantsName = given.length === 0 || (given.length === 1 && given[0] === 'help');
    return (wantsName ? help.visibleCommands(command) : []).map((each) => ({
      word: each.name(),
      description: each.description(),
    }));
  }
  const declared = command.registeredArguments;
  const argument = declared[given.length] ?? declared.findLast(({ variadic }) => variadic);
  const values = argument ? await valuesFor(place(argument)) : [];
  if (values === 'files') return values;
  return values.filter(({ word }) => !given.some((each) => each.toLowerCase() === word.toLowerCase()));
}

function inherited({ parent }: Command): Option[] {
  return parent ? [...parent.options, ...inherited(parent)] : [];
}

function optionWithValue(command: Command, flag: string): Option | undefined {
  return [...command.options, ...inherited(command)].find(
    ({ long, short, required }) => required && (long === flag || short === flag),
  );
}
