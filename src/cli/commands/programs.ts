import { type Command, InvalidArgumentError } from 'commander';
import { parseJsonInput, readInput } from '../input';
import { wholeNumber } from '../operation-command';
import { perform } from '../perform';
import type { ServeOptions } from '../serve';
import { withSession } from '../session';
import type { GlobalOptions } from '../terminal/command-line';
import { printJson } from '../terminal/screen';
import { addCompletionCommand } from './completion';

export function addProgramCommands(program: Command): void {
  program
    .command('call')
    .description('Run any operation, and print its result as one JSON document')
    .argument('<operation>', 'such as plan')
    .argument('[json]', 'its arguments; - reads the standard input')
    .action(async (operation: string, json?: string) => {
      const text = json === '-' ? await readInput('-') : json;
      const args = text === undefined ? {} : parseJsonInput(text, 'The arguments');
      printJson(await perform(program, operation, args, { json: true }));
    });

  program
    .command('serve')
    .description('Host the agents and the bridge without an editor')
    .option('--port <number>', 'default: the last one while it is free', port)
    .option('--dsh <command...>', 'the DSH to run where agents.dsh.command names none')
    .option(
      '--scout-settings <file>',
      "Scout's settings, in place of your own file; it may be VS Code's settings.json",
    )
    .addHelpText('after', '\nThe first line of output is {"url":…,"token":…}. MCP is at <url>/mcp.')
    .action(async (options: ServeOptions) => {
      const { serve } = await import('../serve');
      await withSession((session) => serve(session, options));
    });

  program
    .command('mcp')
    .description('Serve MCP on the standard input and output, with or without a host')
    .action(async () => {
      const { relayMcp, serveMcp } = await import('../mcp');
      const { as } = program.opts<GlobalOptions>();
      const { TOWER_MCP_URL: url, TOWER_CALLER: token } = process.env;
      if (url && as === undefined) await relayMcp(url, token);
      else await withSession((session) => serveMcp(session, as));
    });

  addCompletionCommand(program);
}

function port(text: string): number {
  const number = wholeNumber(text);
  if (number > 65_535) throw new InvalidArgumentError('It must be at most 65535.');
  return number;
}
