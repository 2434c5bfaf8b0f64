// Lets Node load the source as the bundler does: TypeScript, and Markdown as text.
const { readFileSync } = require('node:fs');

require('tsx/cjs');
require.extensions['.md'] = (module, file) => {
  module.exports = readFileSync(file, 'utf8');
};
