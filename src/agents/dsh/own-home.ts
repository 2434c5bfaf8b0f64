/** The copy that Set Up DSH installs is old. In a newer DSH's home it would fail to start, and disturb that DSH. */
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { exists, readTextIfPresent } from '../../platform/files';
import { PINNED_DSH } from './advice';
import { manifestIn } from './locate';
import { asConfig, readSections, type Row } from './rows';

/** Judges by the traces that newer releases leave, since such a DSH need not be on PATH. */
export async function isUsedByAnotherDsh(home: string): Promise<boolean> {
  if ((await credentialsIn(home)).version !== undefined) return true;
  for (const trace of ['settings.yaml.imported', join('profiles', 'desktop')]) {
    if (await exists(join(home, trace))) return true;
  }
  if (!(await exists(join(home, 'profiles')))) return false;
  // The pinned release links itself here at every start.
  const linked = await manifestIn(join(home, 'profiles', 'node_modules', '@deepseek-ai', 'dsh'));
  return linked?.version !== PINNED_DSH;
}

/** The environment with the keys that the user gave their own DSH, in that DSH's order. No file is copied. */
export async function withUserKeys(env: NodeJS.ProcessEnv, home: string): Promise<NodeJS.ProcessEnv> {
  const dotEnv = parseEnv((await readTextIfPresent(join(home, '.env'))) ?? '');
  const credentials = await credentialsIn(home);
  const saved = credentials.version === undefined ? credentials : (asConfig(credentials.refs) ?? {});
  const keys = Object.entries(saved).filter((key): key is [string, string] => typeof key[1] === 'string');
  const given = Object.entries(env).filter(([, value]) => value !== undefined);
  return { ...dotEnv, ...Object.fromEntries([...given, ...keys]) };
}

/** A newer DSH's rows as the pinned release can use them. It has no sign-in, and speaks Chat Completions. */
export function forPinnedRelease(rows: Row[]): Row[] {
  return rows
    .filter(({ id, config }) => id !== 'credentials' && config?.provider !== 'deepseek-account')
    .map((row) => {
      const baseURL = row.config?.baseURL;
      if (row.id !== 'llm-deepseek' || typeof baseURL !== 'string') return row;
      return { ...row, config: { ...row.config, baseURL: baseURL.replace(/\/anthropic(\/v1)?\/?$/, '') } };
    });
}

async function credentialsIn(home: string): Promise<Record<string, unknown>> {
  return (await readSections(join(home, '.credentials.yaml'))) ?? {};
}
