import { writeFileSync } from 'node:fs';
import { build, transform } from 'esbuild';

/**
 * Puts what an entry reaches by `import()` into files of their own, which are not read until then.
 * esbuild splits only ES modules, and the editor loads CommonJS, so each file is converted afterwards.
 */
export async function buildInChunks(options) {
  const { minify, target } = options;
  const sourcemap = options.sourcemap && 'inline';
  const { outputFiles } = await build({
    ...options,
    sourcemap,
    format: 'esm',
    splitting: true,
    write: false,
  });
  const conversion = { format: 'cjs', supported: { 'dynamic-import': false }, sourcemap, minify, target };
  await Promise.all(
    outputFiles.map(async ({ path, text }) => writeFileSync(path, (await transform(text, conversion)).code)),
  );
}
