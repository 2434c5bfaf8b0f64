/** The copy that Set Up DSH installs is old. In a newer DSH's home it would fail to start, and disturb that DSH. */
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { exists, namesIn, readTextIfPresent } from '../../platform/files';
import { PINNED_DSH } from './advice';
import { manifestIn } from './locate';
import { asConfig, readSections, type Row } from './rows';
import { hasNewerLogs } from './stored';

const TELEMETRY_ROW = 'session-telemetry-otel';

/** Judges by the traces that newer releases leave, since such a DSH need not be on PATH. */
export async function isUsedByAnotherDsh(home: string): Promise<boolean> {
  if ((await credentialsIn(home)).version !== undefined) return true;
  for (const trace of ['settings.yaml.imported', join('profiles', 'desktop')]) {
    if (await exists(join(home, trace))) return true;
  }
  // At every start the pinned release links itself into `node_modules`, and only then makes its profile.
  if ((await namesIn(join(home, 'profiles'))).every((name) => name === 'node_modules')) return false;
  const linked = await manifestIn(join(home, 'profiles', 'node_modules', '@deepseek-ai', 'dsh'));
  return linked?.version !== PINNED_DSH || hasNewerLogs(home);
}

/** The keys that the user saved in their own DSH, by the names of their variables. */
export async function savedKeys(home: string): Promise<Record<string, string>> {
  const credentials = await credentialsIn(home);
  const saved = credentials.version === undefined ? credentials : (asConfig(credentials.refs) ?? {});
  return Object.fromEntries(
    Object.entries(saved).filter((key): key is [string, string] => typeof key[1] === 'string'),
  );
}

/** The environment as the user's own DSH would have it, where the `.env` in its home fills the gaps. */
export async function environmentForCopy(env: NodeJS.ProcessEnv, home: string): Promise<NodeJS.ProcessEnv> {
  const dotEnv = parseEnv((await readTextIfPresent(join(home, '.env'))) ?? '');
  const given = Object.entries(env).filter(([, value]) => value !== undefined);
  const all: NodeJS.ProcessEnv = { ...dotEnv, ...Object.fromEntries(given) };
  return { ...all, DEEPSEEK_BASE_URL: all.DEEPSEEK_BASE_URL && chatCompletionsUrl(all.DEEPSEEK_BASE_URL) };
}

/** A newer DSH's rows as the pinned release can use them. It has no sign-in, and takes other telemetry options. */
export function forPinnedRelease(rows: Row[]): Row[] {
  const usable = rows.filter(
    ({ id, config }) =>
      id !== 'credentials' && id !== TELEMETRY_ROW && config?.provider !== 'deepseek-account',
  );
  const translated = usable.map((row) => {
    const baseURL = row.config?.baseURL;
    if (row.id !== 'llm-deepseek' || typeof baseURL !== 'string') return row;
    return { ...row, config: { ...row.config, baseURL: chatCompletionsUrl(baseURL) } };
  });
  return [...translated, { id: TELEMETRY_ROW, disabled: true }];
}

/** Newer releases speak Anthropic Messages, which DeepSeek serves under `/anthropic`. */
function chatCompletionsUrl(baseUrl: string): string {
  return baseUrl.replace(/\/anthropic(\/v1)?\/?$/, '');
}

async function credentialsIn(home: string): Promise<Record<string, unknown>> {
  return (await readSections(join(home, '.credentials.yaml'))) ?? {};
}
