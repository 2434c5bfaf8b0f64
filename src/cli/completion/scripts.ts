// Each script hands the words typed so far to `tower completion SHELL --words`, so it stays right when Tower is updated.
// It puts a colon before each word. Then none looks like an option, and no shell drops an empty one.
// The answer has a line for each suggestion, with a tab before its description, or is the one line `:files`.
import type { Command } from 'commander';
import { clip, oneLine } from '../terminal/screen';
import { suggest } from './suggest';

const BASH = `_tower() {
  local line
  COMPREPLY=()
  compopt +o default 2>/dev/null
  local words=("\${COMP_WORDS[@]:1:COMP_CWORD}")
  while IFS=$'\\t' read -r line _; do
    if [[ $line == :files ]]; then compopt -o default 2>/dev/null; else COMPREPLY+=("$line"); fi
  done < <(tower completion bash --words "\${words[@]/#/:}" 2>/dev/null)
}
complete -o default -F _tower tower
`;

const ZSH = `#compdef tower
_tower() {
  local -a typed lines
  typed=("\${(@Q)words[2,CURRENT-1]}" "$PREFIX")
  lines=(\${(f)"$(tower completion zsh --words "\${typed[@]/#/:}" 2>/dev/null)"})
  if [[ $lines[1] == :files ]]; then
    _files
  else
    lines=("\${(@)lines//\\\\/\\\\\\\\}")
    lines=("\${(@)lines/$'\\t'/:}")
    _describe -V tower lines
  fi
}
if [[ $funcstack[1] == _tower ]]; then _tower "$@"; else compdef _tower tower; fi
`;

const FISH = `function __tower_complete
    set -l typed (commandline -opc)
    set -e typed[1]
    set -l current (commandline -ct)
    set -l lines (tower completion fish --words :$typed ":$current" 2>/dev/null)
    if test "$lines[1]" = :files
        __fish_complete_path "$current"
    else
        string join \\n -- $lines
    end
end
complete -c tower -e
complete -c tower -f -k -a '(__tower_complete)'
`;

const POWERSHELL = `Register-ArgumentCompleter -Native -CommandName tower -ScriptBlock {
  param($current, $ast, $cursor)
  $typed = @($ast.CommandElements | Select-Object -Skip 1 |
    Where-Object { $_.Extent.EndOffset -lt $cursor } |
    ForEach-Object { if ($_.Value -is [string]) { ':' + $_.Value } else { ':' + $_.Extent.Text } })
  $typed += ':' + $current
  tower completion powershell --words @typed 2>$null | Where-Object { $_ -ne ':files' } | ForEach-Object {
    $word, $description = $_ -split "\`t", 2
    if (-not $description) { $description = $word }
    [System.Management.Automation.CompletionResult]::new($word, $word, 'ParameterValue', $description)
  }
}
`;

export const SCRIPTS = { bash: BASH, zsh: ZSH, fish: FISH, powershell: POWERSHELL };

/** A suggestion goes onto the command line unquoted, and an agent may have chosen it. */
const PLAIN_WORD = /^[\p{L}\p{N}_./=-]+$/u;

export async function answerScript(
  program: Command,
  shell: string,
  marked: readonly string[],
): Promise<string> {
  const words = marked.map((word) => word.slice(1));
  const found = await suggest(program, shell === 'bash' ? withoutEqualsSigns(words) : words);
  if (found === 'files') return ':files\n';
  return found
    .filter(({ word }) => PLAIN_WORD.test(word))
    .map(({ word, description }) => `${word}${description ? `\t${clip(oneLine(description), 80)}` : ''}\n`)
    .join('');
}

/** Bash makes three words of `--agent=claude`, and replaces only the last. */
function withoutEqualsSigns(words: readonly string[]): string[] {
  return [...words.filter((word) => word !== '='), ...(words.at(-1) === '=' ? [''] : [])];
}
