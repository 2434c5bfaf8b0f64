import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { readTextIfPresent } from '../../platform/files';
import type { Config } from './schema';

export type Suggestions = Pick<Config, 'worktrees.setup' | 'worktrees.copy' | 'checks.commands'>;

interface Ecosystem {
  marker: string;
  setup?: string;
  check: string;
}

/** In each group the first that the repository has wins. */
const NODE: readonly Ecosystem[] = [
  { marker: 'pnpm-lock.yaml', setup: 'pnpm install --frozen-lockfile', check: 'pnpm test' },
  { marker: 'yarn.lock', setup: 'yarn install --frozen-lockfile', check: 'yarn test' },
  { marker: 'bun.lock', setup: 'bun install --frozen-lockfile', check: 'bun run test' },
  { marker: 'bun.lockb', setup: 'bun install --frozen-lockfile', check: 'bun run test' },
  { marker: 'package-lock.json', setup: 'npm ci', check: 'npm test' },
  { marker: 'package.json', setup: 'npm install --no-package-lock', check: 'npm test' },
];

const OTHERS: readonly (readonly Ecosystem[])[] = [
  [
    { marker: 'uv.lock', setup: 'uv sync --frozen', check: 'uv run pytest' },
    { marker: 'poetry.lock', setup: 'poetry install', check: 'poetry run pytest' },
  ],
  [{ marker: 'Cargo.toml', check: 'cargo test' }],
  [{ marker: 'go.mod', check: 'go test ./...' }],
  [{ marker: 'Gemfile.lock', setup: 'bundle install', check: 'bundle exec rake' }],
  [{ marker: 'pom.xml', check: 'mvn test' }],
];

const manifestSchema = z.object({
  scripts: z.object({ test: z.string().optional() }).optional(),
  dependencies: z.unknown().optional(),
  devDependencies: z.unknown().optional(),
  workspaces: z.unknown().optional(),
});

/** Commands that suit a repository, for a person to accept. Nothing runs until they do. */
export async function suggestCommands(checkout: string): Promise<Suggestions> {
  const names = await readdir(checkout);
  const present = ({ marker }: Ecosystem): boolean => names.includes(marker);
  const found: Partial<Ecosystem>[] = OTHERS.flatMap((group) => group.find(present) ?? []);
  const node = NODE.find(present);
  if (node) {
    const { scripts, ...needs } = await readManifest(checkout);
    const hasTests = scripts?.test !== undefined && !scripts.test.includes('no test specified');
    found.unshift({
      setup: Object.values(needs).some(Boolean) ? node.setup : undefined,
      check: hasTests ? node.check : undefined,
    });
  }
  return {
    'worktrees.setup': found.flatMap(({ setup }) => setup ?? []),
    'worktrees.copy': names.filter((name) => /^\.env(\.(?!example|sample|template).+)?$/.test(name)),
    'checks.commands': found.flatMap(({ check }) => check ?? []),
  };
}

async function readManifest(checkout: string): Promise<z.infer<typeof manifestSchema>> {
  try {
    return manifestSchema.parse(JSON.parse((await readTextIfPresent(join(checkout, 'package.json'))) ?? ''));
  } catch {
    return {};
  }
}
