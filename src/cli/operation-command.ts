import { type Command, InvalidArgumentError } from 'commander';
import { AGENT_IDS } from '../agents/runtime';
import { parseWholeNumber } from '../platform/numbers';
import type { Result } from '../tower/calls/operation';
import type { RefusalView } from '../tower/calls/output';
import type { OperationName, OutputOf } from '../tower/registry';
import { parameterFor } from './parameter-names';
import { type Client, withClient } from './perform';
import { callEach, callsFor, type Outputs, type Printer } from './several-ids';
import { showBlockers } from './terminal/blockers';
import type { Screen } from './terminal/screen';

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
  /** What `show` prints does not say which mission it is about, so among several it gets a heading. */
  needsHeading?: boolean;
  /** Takes the place of the plain call of the operation. */
  call?: (client: Client, args: Given) => Promise<Result>;
  /** Decides whether, and how often, the command makes its calls and prints their results. Gives the exit status. */
  around?: (client: Client, given: Given, act: Act) => Promise<number>;
}

/** Makes a command's calls, prints their results, and gives the exit status. */
export type Act = (outputs?: Outputs) => Promise<number>;

/**
 * Adds a command that runs one operation. Its arguments and options are named as the operation's parameters
 * and go to it unchecked, so that the operation's own declaration stays the only judge. Where the operation takes
 * one id and the command several, it runs once for each.
 */
export function operationCommand<Name extends OperationName>(
  program: Command,
  operation: Name,
  declaration: Declaration<Name>,
): Command {
  const { name = operation, summary, prepare, show, showsRefusals, needsHeading, around } = declaration;
  const call = declaration.call ?? ((client: Client, args: Given) => client.call(operation, args));
  const command = program.command(name).description(summary);
  return command.action(async () => {
    const given = collect(command);
    const calls = callsFor((await prepare?.(given)) ?? given);
    await withClient(program, async (client) => {
      const printer: Printer = {
        needsHeading,
        call: (args) => call(client, args),
        show(screen, result, args, id) {
          if (result.ok || showsRefusals) show(screen, result as Success<Name>, args);
          else showBlockers(screen, (result as RefusalView).blockers, id);
        },
      };
      const act: Act = (outputs = process) => callEach(client, calls, printer, outputs);
      const status = await (around ? around(client, given, act) : act());
      process.exitCode ??= status;
    });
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
export const MISSIONS = ['<mission...>', 'mission ids, such as M1'] as const;
export const OWN_MISSIONS = [
  '[mission...]',
  "mission ids; in a worktree, by default that worktree's",
] as const;

export const AGENT = ['--agent <name>', `${AGENT_IDS.join(', ')}, or custom for agents.acp.command`] as const;

export function wholeNumber(text: string): number {
  const number = parseWholeNumber(text);
  if (number === undefined) throw new InvalidArgumentError('It must be a whole number.');
  return number;
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
