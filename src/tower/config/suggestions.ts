import { nodeToolchain } from './node-toolchain';
import { type ProjectHistory, readProject } from './project-reader';
import { pythonToolchain } from './python-toolchain';
import type { Config } from './schema';
import type { ProjectFiles, Toolchain } from './toolchain';

// Settings that suit a repository, for a person to accept. Nothing runs until they do.

type Commands = Partial<
  Pick<Config, 'worktrees.copy' | 'worktrees.setup' | 'worktrees.keep' | 'worktrees.run' | 'checks.commands'>
>;
type Merging = Partial<Pick<Config, 'merge.regenerate' | 'merge.strategy'>>;

/** A key for which there is nothing to suggest is left out. */
export type Suggestions = Commands & Merging;

/** The tools whose needs follow from the presence of one file. */
const BY_FILE: Record<string, Toolchain> = {
  'Cargo.toml': { checks: ['cargo test'], keep: ['target'] },
  // `cargo generate-lockfile` would upgrade every dependency.
  'Cargo.lock': { regenerate: { 'Cargo.lock': 'cargo update --workspace' } },
  'go.mod': { checks: ['go test ./...'], regenerate: { 'go.sum': 'go mod tidy' } },
  'Gemfile.lock': { setup: ['bundle install'] },
  'composer.lock': { setup: ['composer install'] },
  'pom.xml': { checks: ['mvn --batch-mode verify'] },
};

const ENV_FILE = /^\.env(\.(?!example|sample|template).+)?$/;
const COMMIT_LINTER_FILE = /^(\.commitlintrc.*|commitlint\.config\..+|\.gitlint|\.?cz\..+|cog\.toml)$/;
const MAY_NAME_COMMIT_LINTER = ['package.json', 'pyproject.toml', '.pre-commit-config.yaml'];
const COMMIT_LINTER = /commitlint|gitlint|conventional-pre-commit|tool\.commitizen|id: commitizen/;

/** Each is a whole checkout and install on disk. */
const SUGGESTED_SPARES = 2;

const RECENT_COMMITS = 50;
/** A shorter history is linear by chance. */
const LEAST_COMMITS = 10;

export async function suggestSettings(checkout: string, history: ProjectHistory): Promise<Suggestions> {
  return { ...(await suggestCommands(checkout, history)), ...(await suggestMerging(checkout, history)) };
}

/** How many spares to offer. Without a set-up, a worktree is made too quickly for them to be worth their disk. */
export function suggestSpares(setUpInForce: readonly string[], suggested: Suggestions): number | undefined {
  return setUpInForce.length > 0 || suggested['worktrees.setup'] ? SUGGESTED_SPARES : undefined;
}

/** What a new worktree needs, and how its work is run and checked. */
export async function suggestCommands(checkout: string, history?: ProjectHistory): Promise<Commands> {
  const files = await readProject(checkout, history);
  const toolchains = await toolchainsOf(files);
  const checks = toolchains.flatMap((each) => each.checks ?? []);
  if (checks.length === 0 && /^test:/m.test(await files.read('Makefile'))) checks.push('make test');
  const commands = {
    'worktrees.copy': files.names.filter((name) => ENV_FILE.test(name)),
    'worktrees.setup': toolchains.flatMap(({ setup }) => setup ?? []),
    'worktrees.keep': toolchains.flatMap(({ keep }) => keep ?? []),
    'worktrees.run': toolchains.find(({ run }) => run)?.run ?? '',
    'checks.commands': checks,
  } satisfies Commands;
  return Object.fromEntries(Object.entries(commands).filter(([, value]) => value.length > 0));
}

async function suggestMerging(checkout: string, history: ProjectHistory): Promise<Merging> {
  const files = await readProject(checkout, history);
  const commands = (await toolchainsOf(files)).flatMap(({ regenerate }) => Object.entries(regenerate ?? {}));
  // A rebase writes no new message that a linter could reject: the mission's commits have passed it already.
  const strategy = (await hasCommitLinter(files)) ? 'rebase' : (await isLinear(history)) && 'squash';
  return {
    ...(commands.length > 0 && { 'merge.regenerate': Object.fromEntries(commands) }),
    ...(strategy && { 'merge.strategy': strategy }),
  };
}

async function toolchainsOf(files: ProjectFiles): Promise<Toolchain[]> {
  const others = Object.entries(BY_FILE).flatMap(([name, tool]) => (files.names.includes(name) ? tool : []));
  return [await nodeToolchain(files), await pythonToolchain(files), ...others];
}

async function hasCommitLinter(files: ProjectFiles): Promise<boolean> {
  const texts = await Promise.all(MAY_NAME_COMMIT_LINTER.map((name) => files.read(name)));
  return (
    files.names.some((name) => COMMIT_LINTER_FILE.test(name)) ||
    texts.some((text) => COMMIT_LINTER.test(text))
  );
}

async function isLinear(history: ProjectHistory): Promise<boolean> {
  const tip = await history.resolve('HEAD');
  const recent = tip ? await history.commits({ tip, firstParent: true, limit: RECENT_COMMITS }) : [];
  return recent.length >= LEAST_COMMITS && recent.every(({ parents }) => parents.length < 2);
}
