import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { readTextIfPresent } from '../../platform/files';

export interface Suggestions {
  'worktrees.copy': string[];
  'worktrees.setup': string[];
  'checks.commands': string[];
}

/** A lockfile, the command that installs exactly what it says, and the one that runs a script. */
const NODE_TOOLS = [
  ['pnpm-lock.yaml', 'pnpm install --frozen-lockfile', 'pnpm run'],
  ['yarn.lock', 'yarn install --frozen-lockfile', 'yarn run'],
  ['bun.lock', 'bun install --frozen-lockfile', 'bun run'],
  ['bun.lockb', 'bun install --frozen-lockfile', 'bun run'],
  ['package-lock.json', 'npm ci', 'npm run'],
] as const;

const OTHER_TOOLS: [file: string, setup: string[], checks: string[]][] = [
  ['uv.lock', ['uv sync --frozen'], ['uv run pytest']],
  ['poetry.lock', ['poetry install'], ['poetry run pytest']],
  ['Gemfile.lock', ['bundle install'], []],
  ['composer.lock', ['composer install'], []],
  ['Cargo.toml', [], ['cargo test']],
  ['go.mod', [], ['go test ./...']],
  ['pom.xml', [], ['mvn --batch-mode verify']],
];

const manifestSchema = z.object({ scripts: z.record(z.string(), z.unknown()) });

/** Guesses, from the files at the top of a checkout, what a new worktree needs and how its work is checked. */
export async function suggestCommands(checkout: string): Promise<Suggestions> {
  const names = await readdir(checkout);
  const read = async (name: string): Promise<string> => (await readTextIfPresent(join(checkout, name))) ?? '';
  const [, install, run = 'npm run'] = NODE_TOOLS.find(([lockfile]) => names.includes(lockfile)) ?? [];
  const scripts = manifestSchema.safeParse(parse(await read('package.json'))).data?.scripts ?? {};
  // `npm init` writes a test script that only fails.
  const isReal = (name: string): boolean =>
    typeof scripts[name] === 'string' && !scripts[name].includes('no test specified');
  const others = OTHER_TOOLS.filter(([file]) => names.includes(file));
  const checks = [
    ...['lint', 'typecheck', 'test'].filter(isReal).map((name) => `${run} ${name}`),
    ...others.flatMap(([, , commands]) => commands),
  ];
  return {
    'worktrees.copy': ['.env', '.env.local'].filter((name) => names.includes(name)),
    'worktrees.setup': [...(install ? [install] : []), ...others.flatMap(([, commands]) => commands)],
    'checks.commands': checks.length === 0 && /^test:/m.test(await read('Makefile')) ? ['make test'] : checks,
  };
}
