import { readdirSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { runProcess } from '../src/platform/process';
import { ROOT } from './toolchain/cache';
import { chromiumPath } from './toolchain/chromium';
import {
  acpAgent,
  codeServer,
  codingAgentsPath,
  dsh,
  giteaProgram,
  gitHubDescription,
  newestDsh,
  newestGitPath,
  pnpmFolder,
} from './toolchain/tools';
import { vsix } from './toolchain/vsix';

interface Job {
  /** What `npm test -- <part>` is matched against. */
  name: string;
  args: string[];
  /** Variables for this job alone. */
  env?: () => Promise<NodeJS.ProcessEnv>;
}

const RECAP_LINES = 14;
const NEEDS_THE_PRODUCT = /^(?!lint|platform)/;
const MOSTLY_GIT = /^(tower|views|cli|bridge|peers\/(reftable|forges))\//;
/** Node starts git by a fork, which is quicker the less memory it has to map. */
const LEAN_NODE = { flags: ['--no-opt', '--max-semi-space-size=2'], env: { MALLOC_ARENA_MAX: '1' } };

const bin = (path: string) => join(ROOT, 'node_modules', path);
/** Linters make much short-lived garbage, and end before inlining their code would pay. */
const linter = (path: string) => ['--max-semi-space-size=64', '--no-turbo-inlining', bin(path)];
const LINT = Object.entries({
  eslint: [...linter('eslint/bin/eslint.js'), '--cache', '--cache-location=node_modules/.cache/eslint', '.'],
  prettier: [
    ...linter('prettier/bin/prettier.cjs'),
    '--cache',
    '--cache-location=node_modules/.cache/prettier.json',
    '--check',
    '.',
    '!.cache/**',
  ],
  tsc: [...linter('typescript/bin/tsc'), '-p', '.'],
  'tsc-webview': [...linter('typescript/bin/tsc'), '-p', 'webview'],
  imports: [...linter('dependency-cruiser/bin/dependency-cruise.mjs'), 'src', 'webview'],
  knip: [...linter('knip/bin/knip.js'), '--cache'],
}).map(([name, args]): Job => ({ name: `lint/${name}`, args }));

const MOCHA = [bin('mocha/bin/mocha.js'), '--exit', '--forbid-only', '--fail-zero', '--no-color'];

/** One process for each file, so that files share nothing and a crash costs only its own. */
function suites(): Job[] {
  const isSlow = (file: string) =>
    Number(/^(editor\/|extension-host\/|tower\/disk-faults|peers\/agents\/)/.test(file));
  const size = (file: string) => statSync(join(ROOT, 'test', file)).size;
  return (
    readdirSync(join(ROOT, 'test'), { recursive: true, encoding: 'utf8' })
      .map((file) => file.replaceAll('\\', '/'))
      .filter((file) => file.endsWith('.test.ts'))
      // Long ones first, so that the cores finish together.
      .sort((a, b) => isSlow(b) - isSlow(a) || size(b) - size(a))
      .map((file) => ({ name: file, args: [...MOCHA, `test/${file}`] }))
  );
}

/** The files of test/tower that lean most on git's refs. The others run on reftable only when they are named. */
const ON_REFTABLE =
  'undo teardown worktrees rebase stuck doctor git push sync radar history resolution'.split(' ');

/** Tests of test/tower again, on the newest git and with its other way of storing refs. */
function onReftable(parts: string[]): Job[] {
  const env = async () => ({ PATH: await newestGitPath(), GIT_DEFAULT_REF_FORMAT: 'reftable' });
  const named = parts.flatMap((part) => /^peers\/reftable\/([\w-]+)/.exec(part)?.[1] ?? []);
  return [...new Set([...ON_REFTABLE, ...named])].map((name) => ({
    name: `peers/reftable/${name}.test.ts`,
    args: [...MOCHA, '--file', 'test/support/reftable.ts', `test/tower/${name}.test.ts`],
    env,
  }));
}

function select(jobs: Job[], parts: string[]) {
  const matches = (job: Job, part: string) => {
    const start = part.replace(/^test\//, '');
    return job.name.startsWith(start.includes('/') ? start : `${start}/`);
  };
  const unknown = parts.find((part) => !jobs.some((job) => matches(job, part)));
  if (unknown) {
    const areas = new Set(jobs.map(({ name }) => name.split('/')[0]));
    throw new Error(`No test matches "${unknown}". Name a file, or one of: ${[...areas].sort().join(', ')}.`);
  }
  // The peers need large programs and Python, so they run only when named.
  if (parts.length === 0) return jobs.filter((job) => !matches(job, 'peers'));
  return jobs.filter((job) => parts.some((part) => matches(job, part)));
}

/** Up front, so that no test's time limit has to cover a download. */
async function installTools(jobs: Job[]) {
  const needs = (areas: RegExp) => jobs.some(({ name }) => areas.test(name));
  if (needs(NEEDS_THE_PRODUCT)) await dsh();
  if (needs(/^peers\/reftable/)) await newestGitPath();
  if (needs(/^peers\/forges/)) await Promise.all([giteaProgram(), gitHubDescription()]);
  if (needs(/^peers\/agents/)) await codingAgentsPath();
  if (needs(/^peers\/(?!reftable|forges)/)) await Promise.all([newestDsh(), acpAgent(), pnpmFolder()]);
  if (needs(/^(editor|extension-host)/)) await codeServer();
  if (needs(/^(editor|extension-host|pages|scout|peers\/(?!reftable|forges))/)) await chromiumPath();
}

/** On Linux, Node with no network but loopback. Coding agents reach out by default, whatever a test tells them. */
function offlineNode(): [string, ...string[]] {
  if (process.platform !== 'linux') return [process.execPath];
  return ['bwrap', '--dev-bind', '/', '/', '--unshare-net', process.execPath];
}

async function run({ name, args, env: ownVariables }: Job, signal: AbortSignal) {
  const started = Date.now();
  const limits = { timeoutMs: 20 * 60_000, signal, leaveNothing: true };
  // Extra certificates triple the time that Node takes to start, and only the peers use the network.
  const certificates = /^peers\/(?!reftable)/.test(name) ? {} : { NODE_EXTRA_CA_CERTS: undefined };
  const lean = MOSTLY_GIT.test(name) ? LEAN_NODE : { flags: [], env: {} };
  const env = { ...process.env, ...certificates, ...lean.env, ...(await ownVariables?.()) };
  const [command, ...before] = name.startsWith('peers/agents/') ? offlineNode() : [process.execPath];
  const result = await runProcess({
    command,
    args: [...before, ...lean.flags, ...args],
    cwd: ROOT,
    env,
    ...limits,
  });
  const output = `${result.stdout}${result.stderr}`;
  const ok = result.exitCode === 0;
  const seconds = Math.round((Date.now() - started) / 1000);
  console.log(`${ok ? 'ok' : 'FAILED'} ${name} (${result.stopped ?? `${seconds} s`})\n${output.trimEnd()}\n`);
  const count = (word: string) => Number(new RegExp(`^ {2}(\\d+) ${word}`, 'm').exec(output)?.[1] ?? 0);
  return {
    name,
    passed: count('passing'),
    skipped: count('pending'),
    failed: count('failing') || Number(!ok),
    output,
  };
}

/** Why a job failed, in few enough lines for the end of a log, which is all that some CI services keep. */
function reasons(output: string) {
  const failures = output.split(/^ {2}\d+ failing$/m)[1];
  if (!failures) return output.trimEnd().split('\n').slice(-RECAP_LINES).join('\n');
  return failures
    .split(/^(?= {2}\d+\) )/m)
    .map((failure) => failure.split('\n').filter((line) => line.trim()))
    .flatMap((lines) => lines.slice(0, RECAP_LINES).map((line) => line.slice(0, 200)))
    .join('\n');
}

export async function main(words: string[]) {
  const parts = words.filter((word) => word !== '--install-only');
  const jobs = select([...LINT, ...suites(), ...onReftable(parts)], parts);
  if (parts.length < words.length) return installTools(jobs);
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
  // One more than there are cores, since every job spends some of its time waiting.
  const limit = pLimit(Math.min(availableParallelism() + 1, 6));
  const start = (job: Job) => limit(() => run(job, stop.signal));
  // Linting needs no tool, so it goes on while they download.
  const linting = jobs.filter((job) => LINT.includes(job)).map(start);
  await setImmediate();
  try {
    await installTools(jobs);
    if (jobs.some(({ name }) => NEEDS_THE_PRODUCT.test(name))) vsix();
  } catch (error) {
    stop.abort();
    throw error;
  }
  const results = await Promise.all([...linting, ...jobs.filter((job) => !LINT.includes(job)).map(start)]);

  const total = (kind: 'passed' | 'failed' | 'skipped') => results.reduce((sum, job) => sum + job[kind], 0);
  for (const { name, failed, output } of results) {
    if (failed) console.log(`FAILED ${name}\n${reasons(output)}\n`);
  }
  const skipped = total('skipped') ? `, ${total('skipped')} skipped` : '';
  console.log(`${total('passed')} passed, ${total('failed')} failed${skipped}`);
  process.exitCode = total('failed') ? 1 : 0;
}
