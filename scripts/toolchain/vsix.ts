import { cpSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { name, version } from '../../package.json';
import { execute, ROOT } from './cache';

const BULKY = ['.cache', '.git', 'node_modules'];

/** Runs the packer on a copy of the project without its bulk, since it walks even the folders that it ignores. */
export function vsce(...args: string[]): string {
  const copy = mkdtempSync(join(tmpdir(), 'tower-vsix-'));
  try {
    for (const entry of readdirSync(ROOT).filter((each) => !BULKY.includes(each))) {
      cpSync(join(ROOT, entry), join(copy, entry), { recursive: true });
    }
    return execute(
      process.execPath,
      [join(ROOT, 'node_modules/@vscode/vsce/vsce'), ...args, '--no-dependencies'],
      copy,
    );
  } finally {
    rmSync(copy, { recursive: true });
  }
}

/** Builds and packs the extension, once in a process and its children. */
export function vsix(): string {
  if (process.env.TOWER_VSIX) return process.env.TOWER_VSIX;
  const file = join(ROOT, `${name}-${version}.vsix`);
  execute(process.execPath, ['scripts/build.mjs']);
  vsce('package', '--allow-missing-repository', '--no-rewrite-relative-links', '--out', file);
  process.env.TOWER_VSIX = file;
  return file;
}

export function main() {
  console.log(vsix());
}
