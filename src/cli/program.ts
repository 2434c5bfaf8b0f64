import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { CodedError, toCodedError } from '../platform/errors';
import { PLAIN_VOICE } from '../platform/remedy';
import { addAgentCommands } from './commands/agents';
import { addFindingCommands } from './commands/findings';
import { addLandingCommands } from './commands/landing';
import { addLogCommand } from './commands/log';
import { addMissionCommands } from './commands/missions';
import { addPermitCommand } from './commands/permit';
import { addProgramCommands } from './commands/programs';
import { addRemoteCommands } from './commands/remote';
import { addRosterCommand } from './commands/roster';
import { addScoutCommands } from './commands/scout';
import { addScoutRunCommands } from './commands/scout-run';
import { addSpendingCommand } from './commands/spending';
import { addUpkeepCommands } from './commands/upkeep';
import { addWorkCommands } from './commands/work';
import { addWorktreeCommands, checkExecLine } from './commands/worktree';
import { EXIT } from './session';
import type { GlobalOptions } from './terminal/command-line';
import { printJson, Screen } from './terminal/screen';
import { terminalVoice } from './terminal/voice';

const EPILOGUE = `
A first mission:
  tower new "Fix the login form" --scope src/login
  tower spawn M1 --runtime manual    work in the worktree that it names, and there:
  tower commit -m "Fix the form" && tower complete -m "Tested by hand"
  tower land                         back in the main checkout

Exit status: 0 done, 1 refused, 2 error.`;

export function createProgram(): Command {
  const program = new Command('tower')
    .description('Run several coding agents on one git repository, with a gate before every merge.')
    .option('-C <folder>', 'run as if started in this folder')
    .option('--as <name>', 'act as an agent of the roster, or as "tower"')
    .option('--json', 'print the result as JSON')
    .version(version, '--version', 'print the version')
    .helpOption('-h, --help', 'show help')
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: () => undefined })
    .addHelpText('after', EPILOGUE)
    .exitOverride();
  addMissionCommands(program.commandsGroup('Missions:'));
  addAgentCommands(program.commandsGroup('Agents:'));
  addLogCommand(program);
  addRosterCommand(program);
  addPermitCommand(program);
  addSpendingCommand(program);
  addWorkCommands(program.commandsGroup("A mission's work:"));
  addWorktreeCommands(program);
  addLandingCommands(program.commandsGroup('Landing:'));
  addRemoteCommands(program.commandsGroup('The remote:'));
  addFindingCommands(program.commandsGroup('Findings:'));
  addUpkeepCommands(program.commandsGroup('Upkeep:'));
  addProgramCommands(program.commandsGroup('For programs:'));
  addScoutCommands(program.commandsGroup('Other:'));
  addScoutRunCommands(program);
  return program.helpCommand('help [command]', 'Show help for a command');
}

/** Leaves the outcome in `process.exitCode`. */
export async function runProgram(args: readonly string[]): Promise<void> {
  const program = createProgram();
  let command: Command | undefined;
  program.hook('preSubcommand', (_, subcommand) => {
    command = subcommand;
    const { C: folder } = program.opts<GlobalOptions>();
    if (folder !== undefined) enter(folder);
  });
  try {
    checkExecLine(args);
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    const chosen = command?.name();
    const coded = error instanceof CommanderError ? misuse(error, chosen) : toCodedError(error);
    // An error from outside an operation has not been worded yet.
    const worded = coded.voice === PLAIN_VOICE ? coded.reworded(terminalVoice(program)) : coded;
    process.exitCode ??= EXIT.error;
    const isForProgram = chosen === 'call' || (chosen === 'serve' && !process.stdout.isTTY);
    // Words after `--` are not Tower's.
    const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
    if (isForProgram || (own.includes('--json') && chosen !== 'mcp')) {
      printJson({ ok: false, error: worded });
    } else {
      new Screen(process.stderr).line(['red', 'error'], ['dim', ` [${worded.code}] `], worded.message);
    }
  }
  if (command?.opts().hold) await (await import('./terminal/hold')).holdOpen();
}

function enter(folder: string): void {
  try {
    process.chdir(folder);
  } catch {
    throw new CodedError(
      'repo-invalid',
      `${folder} is not a folder that can be opened. Check the path after -C.`,
    );
  }
}

function misuse({ code, message }: CommanderError, command?: string): CodedError {
  const what =
    code === 'commander.help' ? 'name a command' : message.replace(/^error: /, '').replace('\n', ' ');
  const sentence = what.charAt(0).toUpperCase() + what.slice(1).replace(/\.$/, '');
  return new CodedError(
    'invalid-argument',
    `${sentence}. See \`tower ${command ? `${command} ` : ''}--help\`.`,
  );
}
