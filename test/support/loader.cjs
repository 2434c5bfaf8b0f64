// Lets Node load the source as the bundler does: TypeScript, Markdown as text, and `import()` as a late `require`.
// Tests start tens of thousands of git processes, each a fork of this one, so it keeps no compiler in memory.
const { createHash } = require('node:crypto');
const { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { version } = require('esbuild/package.json');

const folder = join(__dirname, '../../.cache/compiled/typescript');
const options = {
  loader: 'ts',
  format: 'cjs',
  target: 'node20',
  supported: { 'dynamic-import': false },
  tsconfigRaw: { compilerOptions: { strict: true } },
};

function compiled(file) {
  const source = readFileSync(file, 'utf8');
  const identity = JSON.stringify([version, options, file, source]);
  const cached = join(folder, createHash('sha1').update(identity).digest('hex'));
  if (!existsSync(cached)) {
    const { code } = require('esbuild').transformSync(source, {
      ...options,
      sourcefile: file,
      sourcemap: 'inline',
      sourcesContent: false,
    });
    mkdirSync(folder, { recursive: true });
    writeFileSync(`${cached}.${process.pid}`, code);
    renameSync(`${cached}.${process.pid}`, cached);
  }
  return readFileSync(cached, 'utf8');
}

process.setSourceMapsEnabled(true);
require.extensions['.ts'] = (module, file) => module._compile(compiled(file), file);
require.extensions['.md'] = (module, file) => {
  module.exports = readFileSync(file, 'utf8');
};
