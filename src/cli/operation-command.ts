import { type Command, InvalidArgumentError } from 'commander';
import { AGENT_IDS } from '../agents/runtime';
import { parseWholeNumber } from '../platform/numbers';
import type { RefusalView } from '../tower/calls/output';
import type { OperationName, OutputOf } from '../tower/registry';
import { parameterFor } from './parameter-names';
import { perform } from './perform';
import type { GlobalOptions } from './terminal/command-line';
import { showBlockers } from './terminal/blockers';
import { printJson, Screen } from './terminal/screen';

export type Given = Record<string, unknown>;
export type Success<Name extends OperationName> = Exclude<OutputOf<Name>, RefusalView>;

interface Declaration<Name extends OperationName> {
  /** By default the operation's. */
  name?: string;
  summary: string;
  /** Makes the operation's arguments, where they are not simply the command's. */
  prepare?: (given: Given) => Given | Promise<Given>;
  show: (screen: Screen, result: Success<Name>, args: Given) => void;
  /** `show` also takes a refusal, because part of the work may be done. */
  showsRefusals?: boolean;
}

/**
 * Adds a command that runs one operation. Its arguments and options are named as the operation's parameters
 * and go to it unchecked, so that the operation's own declaration stays the only judge.
 */
export function operationCommand<Name extends OperationName>(
  program: Command,
  operation: Name,
  { name = operation, summary, prepare, show, showsRefusals }: Declaration<Name>,
): Command {
  const command = program.command(name).description(summary);
  return command.action(async () => {
    const given = collect(command);
    const args = (await prepare?.(given)) ?? given;
    const result = await perform(program, operation, args);
    const screen = new Screen(process.stdout, program.opts());
    if (program.opts<GlobalOptions>().json) printJson(result);
    else if (result.ok || showsRefusals) show(screen, result as Success<Name>, args);
    else showBlockers(screen, (result as RefusalView).blockers);
  });
}

function collect(command: Command): Given {
  const positional = command.registeredArguments.map((argument, index): [string, unknown] => [
    argument.name(),
    command.processedArgs[index],
  ]);
  return Object.fromEntries(
    [...Object.entries<unknown>(command.opts()), ...positional]
      .filter(([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0))
      .map(([name, value]) => [parameterFor(name), value]),
  );
}

export const MISSION = ['<mission>', 'a mission id, such as M1'] as const;
export const OWN_MISSION = ['[mission]', "a mission id; in a worktree, by default that worktree's"] as const;

export const AGENT = ['--agent <name>', `${AGENT_IDS.join(', ')}, or custom for agents.acp.command`] as const;

export function wholeNumber(text: string): number {
  const number = parseWholeNumber(text);
  if (number === undefined) throw new InvalidArgumentError('It must be a whole number.');
  return number;
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
