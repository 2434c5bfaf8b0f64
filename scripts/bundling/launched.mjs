import { build } from 'esbuild';

/** Writes one file: a launcher that holds a program as text, to compile it by itself. */
export async function buildLaunched(options, { launcher, program, outfile }) {
  const common = { ...options, outfile, sourcemap: false };
  const { outputFiles } = await build({
    ...common,
    entryPoints: [program],
    banner: { js: '(function (require, __dirname) {' },
    footer: { js: '})' },
    supported: { 'dynamic-import': false },
    write: false,
  });
  const [{ text, hash }] = outputFiles;
  await build({
    ...common,
    entryPoints: [launcher],
    banner: { js: '#!/usr/bin/env node' },
    define: { PROGRAM: JSON.stringify(text), PROGRAM_HASH: JSON.stringify(hash) },
  });
}
