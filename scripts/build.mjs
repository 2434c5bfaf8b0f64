import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import * as esbuild from 'esbuild';
import * as rolldown from 'rolldown';

const sourcemap = process.argv.includes('--sourcemap');
const SANDBOX_RUNTIME = 'node_modules/@anthropic-ai/sandbox-runtime';

/**
 * The files of a program. Each takes the modules whose paths match and all that they import, unless the start or
 * a file above it has them. So every module exists once, and `instanceof` holds across files. A pull request's
 * description goes with the forges, because it needs a Markdown parser.
 */
const EXTENSION_FILES = {
  'extension-core':
    /^src\/(tower\/(?!pull-requests\/(description|inert))|bridge\/hosting|views\/(repositories\/|agents\/runtimes))|\/simple-git\//,
  'extension-dsh': /^src\/agents\/dsh\//,
  'extension-views': /^src\/views\//,
  'extension-mcp': /^src\/bridge\//,
  'extension-acp': /^src\/agents\/acp\//,
  'extension-forge': /^src\/(forges|tower\/pull-requests)\//,
};
const CLI_FILES = {
  'cli-main': /^src\/(cli\/main|tower\/(tower|operations\/status)\.ts)/,
  'cli-tower': /^src\/(tower\/(?!pull-requests\/(description|inert))|bridge\/client)/,
  'cli-rest': /^src\/(?!forges\/|tower\/pull-requests\/)|\/simple-git\//,
  'cli-forge': /^src\/(forges|tower\/pull-requests)\//,
};

/** Zod's messages in other languages would be a fifth of a bundle, and nothing selects one. */
const englishZod = {
  name: 'english-zod',
  load: {
    filter: { id: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ },
    handler: () => "export { default as en } from './en.js';",
  },
};

function buildForNode(input, output) {
  return rolldown.build({
    input,
    platform: 'node',
    external: ['vscode'],
    resolve: { mainFields: ['module', 'main'] },
    moduleTypes: { '.md': 'text' },
    transform: { target: 'node20' },
    plugins: [englishZod],
    // Both warn of ways to split the code that are not used here, where the files are chosen by the tables above.
    checks: { ineffectiveDynamicImport: false, ineffectiveChunkOptimization: false },
    output: { minify: !sourcemap, sourcemap, comments: { legal: true }, ...output },
  });
}

/** CommonJS, which the editor requires. A module runs when it is first imported, not when its file loads. */
function buildInFiles(name, entry, files) {
  const groups = Object.entries(files).map(([file, paths]) => ({
    name: file,
    test: (path) => paths.test(relative('.', path).replaceAll('\\', '/')),
  }));
  return buildForNode(
    { [name]: entry },
    {
      dir: 'dist',
      format: 'cjs',
      // Node reads and keeps a file of pure ASCII in one byte a character, which makes the start quicker.
      charset: 'ascii',
      dynamicImportInCjs: false,
      strictExecutionOrder: true,
      chunkFileNames: ({ name: file }) => (file in files ? '[name].js' : `${name}-[name].js`),
      codeSplitting: { groups: [{ name: 'start', tags: ['$initial'] }, ...groups] },
    },
  );
}

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
await Promise.all([
  buildInFiles('extension', 'src/extension.ts', EXTENSION_FILES),
  buildInFiles('cli', 'src/cli/bin.ts', CLI_FILES),
  buildForNode('src/dsh-plugin/index.ts', { file: 'dist/dsh-plugin.mjs', codeSplitting: false }),
  // The pages have style sheets and a font, which esbuild bundles and Rolldown does not.
  esbuild.build({
    entryPoints: ['board', 'comparison', 'mission', 'scout'].map((page) => ({
      in: `webview/${page}/main.tsx`,
      out: page,
    })),
    outdir: 'dist/webview',
    target: 'es2022',
    bundle: true,
    minify: !sourcemap,
    sourcemap,
    logLevel: 'warning',
    loader: { '.ttf': 'file' },
  }),
]);
chmodSync('dist/cli.js', 0o755);

// The sandbox's filter of Unix sockets, which src/platform/sandbox-library.ts looks for beside itself.
for (const helper of ['x64/apply-seccomp', 'arm64/apply-seccomp']) {
  cpSync(`${SANDBOX_RUNTIME}/vendor/seccomp/${helper}`, `dist/seccomp/${helper}`);
}
cpSync(`${SANDBOX_RUNTIME}/LICENSE`, 'dist/seccomp/LICENSE');

// Set Up DSH installs from these. Under their own names, packers would leave them out.
for (const file of ['package.json', 'package-lock.json']) {
  cpSync(`tools/dsh/${file}`, `dist/dsh/pinned-${file}`);
}

mkdirSync('dist/l10n', { recursive: true });
const areas = readdirSync('l10n/zh-cn').map((file) => JSON.parse(readFileSync(`l10n/zh-cn/${file}`, 'utf8')));
writeFileSync('dist/l10n/bundle.l10n.zh-cn.json', JSON.stringify(Object.assign({}, ...areas)));
