import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { name, version } from '../../package.json';
import { execute, ROOT } from './cache';
import { extensionPage } from './extension-page';

const BULKY = ['.cache', '.git', 'node_modules'];

/** Lends a copy of the project without its bulk, since packers walk even the folders that they ignore. */
export function inCopy<T>(pack: (copy: string) => T): T {
  const copy = mkdtempSync(join(tmpdir(), 'tower-pack-'));
  try {
    for (const entry of readdirSync(ROOT).filter((each) => !BULKY.includes(each))) {
      cpSync(join(ROOT, entry), join(copy, entry), { recursive: true });
    }
    return pack(copy);
  } finally {
    rmSync(copy, { recursive: true });
  }
}

/** Moves the manual to where Open Manual reads it, and leaves a README for the extension's page. */
function arrangeManual(copy: string) {
  const readme = readFileSync(join(copy, 'README.md'), 'utf8');
  mkdirSync(join(copy, 'manual'));
  for (const entry of ['README.md', 'docs']) renameSync(join(copy, entry), join(copy, 'manual', entry));
  writeFileSync(join(copy, 'README.md'), extensionPage(readme));
}

function vsce(...args: string[]): string {
  const program = join(ROOT, 'node_modules/@vscode/vsce/vsce');
  return inCopy((copy) => {
    arrangeManual(copy);
    return execute(process.execPath, [program, ...args, '--no-dependencies'], copy);
  });
}

/** Builds and packs the extension, once in a process and its children. */
export function vsix(): string {
  if (process.env.TOWER_VSIX) return process.env.TOWER_VSIX;
  const file = join(ROOT, `${name}-${version}.vsix`);
  execute(process.execPath, ['scripts/build.mjs']);
  vsce('package', '--allow-missing-repository', '--out', file);
  process.env.TOWER_VSIX = file;
  return file;
}
