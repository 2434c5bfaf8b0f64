import { join } from 'node:path';
import { name, version } from '../../package.json';
import { execute, ROOT } from './cache';

/** Builds and packs the extension, once in a process and its children. */
export function vsix(): string {
  if (process.env.TOWER_VSIX) return process.env.TOWER_VSIX;
  const file = join(ROOT, `${name}-${version}.vsix`);
  execute(process.execPath, ['scripts/build.mjs']);
  const flags = ['--no-dependencies', '--allow-missing-repository', '--no-rewrite-relative-links'];
  execute(process.execPath, ['node_modules/@vscode/vsce/vsce', 'package', ...flags, '--out', file]);
  process.env.TOWER_VSIX = file;
  return file;
}

export function main() {
  console.log(vsix());
}
