import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { cliPath } from '../test/support/cli';
import { scratchFolder } from '../test/support/scratch';
import { ROOT } from './toolchain/cache';

export const TUTORIAL = join(ROOT, 'docs/tutorial.md');

/** A block of commands, and the block of their output if they print any. */
const STEP = /^```sh\n([^]*?)^```\n(?:\n```text\n[^]*?^```\n)?/gm;
const END_OF_STEP = '--- end of step ---';

/** Runs the blocks in one shell, as a reader pastes them, and gives what each one printed. */
function paste(blocks: string[], folder: string): string[] {
  const bin = scratchFolder('bin');
  symlinkSync(cliPath(), join(bin, 'tower'));
  const script = ['exec 2>&1', ...blocks.map((block) => `${block}echo '${END_OF_STEP}'`)].join('\n');
  const { stdout, error } = spawnSync('sh', ['-c', script], {
    cwd: folder,
    encoding: 'utf8',
    env: {
      PATH: [bin, dirname(process.execPath), process.env.PATH].join(delimiter),
      HOME: scratchFolder('home'),
      XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
      GIT_CEILING_DIRECTORIES: process.env.GIT_CEILING_DIRECTORIES,
      GIT_CONFIG_GLOBAL: process.env.GIT_CONFIG_GLOBAL,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_AUTHOR_NAME: 'You',
      GIT_AUTHOR_EMAIL: 'you@example.invalid',
      GIT_COMMITTER_NAME: 'You',
      GIT_COMMITTER_EMAIL: 'you@example.invalid',
    },
  });
  if (error) throw error;
  const outputs = stdout.split(`${END_OF_STEP}\n`).slice(0, -1);
  if (outputs.length < blocks.length) throw new Error(`The tutorial's shell stopped early:\n${stdout}`);
  return outputs;
}

/** Replaces only what differs from run to run: the folder, the repository's id, the port and commit ids. */
function steady(output: string, folder: string): string {
  return output
    .replaceAll(folder, '/home/you')
    .replace(/(?<=\.dsh-tower-worktrees\/)[0-9a-f]+/g, '<repository id>')
    .replace(/(?<=TOWER_PORT: )\d+/g, '<port>')
    .replace(/\b[0-9a-f]{8}\b/g, '<commit>')
    .replace(/ +$/gm, '');
}

/** The page, with what its commands print today. */
export function tutorial(): string {
  const page = readFileSync(TUTORIAL, 'utf8');
  const folder = scratchFolder('tutorial');
  const blocks = [...page.matchAll(STEP)].map(([, commands]) => commands);
  const outputs = paste(blocks, folder);
  return page.replace(STEP, (_step, commands: string) => {
    const output = steady(outputs.shift(), folder);
    return `\`\`\`sh\n${commands}\`\`\`\n${output && `\n\`\`\`text\n${output}\`\`\`\n`}`;
  });
}

export function main() {
  writeFileSync(TUTORIAL, tutorial());
}
