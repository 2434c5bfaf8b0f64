import { stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { FORGE_TOKEN_VARIABLES, withoutForgeTokens } from '../platform/environment';
import { phrase } from '../platform/phrase';
import { runProcess } from '../platform/process';
import { step, type Step } from '../platform/remedy';
import { type ForgeAddress, isGitHubCloud } from './address';
import { ForgeError, type ForgeRequest } from './forge';
import { digest } from './memory';

/** Asks the editor for the token of its sign-in, without a question to the person. */
export type EditorToken = (forge: { web: string }) => Promise<string | undefined>;

export interface Token {
  value: string;
  /** Where it came from, as it fits into "the token from …". */
  source: string;
  /** The forge's verdict, which decides what later calls use. */
  accepted(): void;
  refused(): void;
}

type Found = Pick<Token, 'value' | 'source'>;
type Caller = Pick<ForgeRequest, 'environment' | 'signal'>;

const EDITOR = "the editor's sign-in";
const GH_TIMEOUT_MS = 10_000;

/** By API root: the last token from a caller's environment that worked. The host's watcher has no caller. */
const brought = new LRUCache<string, Found>({ max: 50 });
const refusedLately = new LRUCache<string, true>({ max: 50, ttl: 10 * 60_000 });
const answersOfGh = new LRUCache<string, string>({ max: 50, ttl: 10 * 60_000 });

/** The first token there is. One that the forge has lately refused gives way to any other. */
export async function findToken(address: ForgeAddress, caller: Caller, editor?: EditorToken): Promise<Token> {
  async function* candidates(): AsyncGenerator<{ source: string; value?: string }> {
    yield { source: EDITOR, value: await editor?.(address) };
    for (const name of variablesFor(address)) yield { source: name, value: caller.environment[name] };
    if (address.kind === 'github') yield { source: '`gh auth token`', value: await askGh(address, caller) };
    const earlier = brought.get(address.api);
    if (earlier) yield earlier;
  }

  let chosen: Found | undefined;
  for await (const { source, value } of candidates()) {
    if (!value?.trim()) continue;
    const found = { source, value: value.trim() };
    const isFresh = !refusedLately.get(digest(address.api, found.value));
    if (isFresh || !chosen) chosen = found;
    if (isFresh) break;
  }
  if (!chosen) {
    throw new ForgeError('forge-sign-in', `Tower has no token for ${address.web}.`, {
      steps: signInSteps(address),
    });
  }
  return usable(address, chosen);
}

export function pastedToken(address: ForgeAddress, value: string): Token {
  return usable(address, { source: EDITOR, value });
}

function usable(address: ForgeAddress, { source, value }: Found): Token {
  // `fetch` would refuse such a header with an error that quotes it.
  if (!/^[!-~]+$/.test(value)) {
    const detail = `The token from ${source} has a space or another character that no token has.`;
    throw new ForgeError('forge-sign-in', detail, { steps: signInSteps(address) });
  }
  const key = digest(address.api, value);
  return {
    source,
    value,
    accepted() {
      refusedLately.delete(key);
      if (!variablesFor(address).includes(source)) return;
      brought.set(address.api, { value, source: `an earlier command's ${source}` });
    },
    refused: () => void refusedLately.set(key, true),
  };
}

export function signInSteps(address: ForgeAddress): Step[] {
  const [variable = ''] = variablesFor(address);
  const { web } = address;
  const inTerminal =
    address.kind === 'github'
      ? phrase('Run `gh auth login --hostname {0}`, or set {1} to a token.', new URL(web).host, variable)
      : phrase(
          'Make a token at {0} that may write to repositories, and set {1} to it.',
          `${web}/user/settings/applications`,
          variable,
        );
  return [step(inTerminal), step('In the editor, run Sign In to Forge.')];
}

/** As `gh` does, this keeps a token for github.com from any other server. */
function variablesFor({ kind, web }: ForgeAddress): readonly string[] {
  if (kind === 'gitea') return FORGE_TOKEN_VARIABLES.gitea;
  return FORGE_TOKEN_VARIABLES[isGitHubCloud(new URL(web).hostname) ? 'github' : 'enterprise'];
}

/** Empty where `gh` is missing or not signed in. A sign-in rewrites its list of hosts, and it is asked anew. */
async function askGh({ web }: ForgeAddress, { environment, signal }: Caller): Promise<string> {
  const { host } = new URL(web);
  const hosts = join(ghFolder(environment), 'hosts.yml');
  const key = digest(host, hosts, environment.PATH, (await stat(hosts).catch(() => undefined))?.mtimeMs);
  const known = answersOfGh.get(key);
  if (known !== undefined) return known;
  const result = await runProcess({
    command: 'gh',
    args: ['auth', 'token', '--hostname', host],
    cwd: homedir(),
    env: { ...withoutForgeTokens(environment), GH_NO_UPDATE_NOTIFIER: '1' },
    timeoutMs: GH_TIMEOUT_MS,
    signal,
  }).catch(() => undefined);
  if (signal.aborted) return '';
  const answer = result?.exitCode === 0 ? result.stdout.toString() : '';
  answersOfGh.set(key, answer);
  return answer;
}

function ghFolder({ GH_CONFIG_DIR, XDG_CONFIG_HOME, APPDATA, HOME }: NodeJS.ProcessEnv): string {
  if (GH_CONFIG_DIR) return GH_CONFIG_DIR;
  if (XDG_CONFIG_HOME) return join(XDG_CONFIG_HOME, 'gh');
  return APPDATA ? join(APPDATA, 'GitHub CLI') : join(HOME ?? homedir(), '.config/gh');
}
