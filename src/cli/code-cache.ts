import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

interface CodeCache {
  /** The commands that have run with it. */
  commands: string[];
  code: Buffer;
}

/** In the user's own cache folder. Never in the temp folder, where a sandboxed agent could plant code. */
function cacheFile(): string {
  const { env, platform, version, arch } = process;
  const usual = platform === 'darwin' ? 'Library/Caches' : platform === 'win32' ? 'AppData/Local' : '.cache';
  return join(env.XDG_CACHE_HOME || join(homedir(), usual), 'tower-scout', `cli-${version}-${arch}`);
}

/** V8 notices neither damage nor another program of the same length. */
function sealOf(build: string, code: Buffer): string {
  return createHash('sha1').update(build).update(code).digest('hex');
}

export function readCodeCache(build: string): CodeCache | undefined {
  try {
    const bytes = readFileSync(cacheFile());
    const headerEnd = bytes.indexOf('\n');
    const [seal, ...commands] = bytes.toString('latin1', 0, headerEnd).split(' ');
    const code = bytes.subarray(headerEnd + 1);
    return seal === sealOf(build, code) ? { commands, code } : undefined;
  } catch {
    return undefined;
  }
}

export function writeCodeCache(build: string, { commands, code }: CodeCache): void {
  try {
    const file = cacheFile();
    const header = Buffer.from(`${[sealOf(build, code), ...commands].join(' ')}\n`);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(`${file}.${process.pid}`, Buffer.concat([header, code]));
    renameSync(`${file}.${process.pid}`, file);
  } catch {
    // In a sandbox, or with a read-only home, the command only starts more slowly.
  }
}
