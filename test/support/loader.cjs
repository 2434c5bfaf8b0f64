// Lets Node load the source as the bundler does: TypeScript, and Markdown as text.
const { readFileSync } = require('node:fs');
const { register } = require('node:module');
const { pathToFileURL } = require('node:url');

require('tsx/cjs');
// For `await import()`, by which large libraries are loaded on first use.
register('tsx/esm', { parentURL: pathToFileURL(__filename), data: {} });
require.extensions['.md'] = (module, file) => {
  module.exports = readFileSync(file, 'utf8');
};
