import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { dshHome } from '../../agents/dsh/home';
import type { Context } from '../dsh';

/** The version of the DSH in which this plugin runs. Ask at its start: an upgrade changes the files under it. */
export function runningRelease(context: Context): string {
  const manifests = [
    // The only way in the PyPI build, which is one executable. 0.1.0 does not offer it.
    () => context.get('profileContext')?.installAnchor ?? '',
    // DSH's script is `lib/bin.js` in its package.
    () => join(realpathSync(process.argv[1] ?? ''), '..', '..', 'package.json'),
    // Where another script has imported DSH's: 0.1.0 points this link at itself when it starts.
    () => join(dshHome(process.env), 'profiles', 'node_modules', '@deepseek-ai', 'dsh', 'package.json'),
  ];
  return manifests.map(versionIn).find(Boolean) ?? 'unknown';
}

function versionIn(manifest: () => string): string | undefined {
  try {
    const { name, version } = JSON.parse(readFileSync(manifest(), 'utf8')) as Record<string, unknown>;
    return name === '@deepseek-ai/dsh' && typeof version === 'string' ? version : undefined;
  } catch {
    return undefined;
  }
}
