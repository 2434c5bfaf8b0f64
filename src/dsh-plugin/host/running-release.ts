import { readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';

/** The version of the DSH in which this plugin runs. Its script is `lib/bin.js` in its package. */
export async function runningRelease(): Promise<string> {
  try {
    const manifest = join(await realpath(process.argv[1] ?? ''), '..', '..', 'package.json');
    return (JSON.parse(await readFile(manifest, 'utf8')) as { version?: string }).version ?? 'unknown';
  } catch {
    return 'unknown';
  }
}
