import { Argument, type Command, Option } from 'commander';

const SHELLS = ['bash', 'zsh', 'fish', 'powershell'] as const;
type Shell = (typeof SHELLS)[number];

const HOW = `
Add the line for your shell to its start-up file:
  bash        eval "$(tower completion bash)"
  zsh         eval "$(tower completion zsh)"      after compinit
  fish        tower completion fish | source
  PowerShell  tower completion powershell | Out-String | Invoke-Expression`;

export function addCompletionCommand(program: Command): void {
  program
    .command('completion')
    .description("Print a shell's script that completes commands, options and ids")
    .addArgument(new Argument('<shell>', 'the shell').choices(SHELLS))
    .addOption(new Option('--words <words...>', 'for the script: list what may complete the last').hideHelp())
    .addHelpText('after', HOW)
    .action(async (shell: Shell, { words }: { words?: string[] }) => {
      const { SCRIPTS, answerScript } = await import('../completion/scripts');
      process.stdout.write(words ? await answerScript(program, shell, words) : SCRIPTS[shell]);
    });
}
