import type { Screen, Style } from './screen';
import { shortCommit } from './wording';

export function showCommits(screen: Screen, commits: readonly { commit: string; subject: string }[]): void {
  if (commits.length === 0) screen.line('No commits yet.');
  for (const { commit, subject } of commits) screen.line(['yellow', shortCommit(commit)], ` ${subject}`);
}

export function showPatch(screen: Screen, patch: string): void {
  if (patch) screen.lines(`\n${patch.replace(/\n$/, '')}`.split('\n').map((line) => [[styleOf(line), line]]));
}

function styleOf(line: string): Style {
  if (/^(diff |--- |\+\+\+ )/.test(line)) return 'bold';
  if (line.startsWith('@@')) return 'cyan';
  if (line.startsWith('+')) return 'green';
  return line.startsWith('-') ? 'red' : 'plain';
}
