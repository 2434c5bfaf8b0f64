// Runs a TypeScript script of this project. On a fresh clone it first installs the dependencies.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

function isInstalled([name, version]) {
  const folder = join(root, 'node_modules', name);
  return existsSync(join(folder, 'package.json')) && manifestOf(folder).version === version;
}

if (!Object.entries(manifestOf(root).devDependencies).every(isInstalled)) {
  console.error('Installing the dependencies…');
  // The options of the npm that started this script are inherited, and may be those of a global install.
  const here = '--no-global --location=project --no-dry-run';
  execSync(`npm ci ${here} --include=dev --ignore-scripts --no-audit --no-fund`, {
    cwd: root,
    stdio: ['inherit', 2, 2],
  });
}

const require = createRequire(import.meta.url);
require('../test/support/loader.cjs');
const [script, ...args] = process.argv.slice(2);
try {
  await require(join(root, script)).main(args);
} catch (error) {
  console.error(process.env.DEBUG ? error : error.message);
  process.exit(1);
}
