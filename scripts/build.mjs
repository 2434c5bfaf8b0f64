import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { buildInChunks } from './bundling/chunks.mjs';
import { buildLaunched } from './bundling/launched.mjs';

const sourcemap = process.argv.includes('--sourcemap');
const common = {
  bundle: true,
  minify: !sourcemap,
  sourcemap,
  logLevel: 'warning',
  loader: { '.md': 'text', '.ttf': 'file' },
};

/** Zod's messages in other languages would be a fifth of a bundle, and nothing selects one. */
const englishZod = {
  name: 'english-zod',
  setup(bundler) {
    const contents = "export { default as en } from './en.js';";
    bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents }));
  },
};
const node = {
  ...common,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  plugins: [englishZod],
};

const pages = ['board', 'mission', 'scout'].map((page) => ({ in: `webview/${page}/main.tsx`, out: page }));

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
await Promise.all([
  buildInChunks({ ...node, entryPoints: ['src/extension.ts'], outdir: 'dist', external: ['vscode'] }),
  buildLaunched(node, {
    launcher: 'src/cli/launcher.ts',
    program: 'src/cli/main.ts',
    outfile: 'dist/cli.js',
  }),
  build({ ...node, entryPoints: ['src/dsh-plugin/index.ts'], outfile: 'dist/dsh-plugin.mjs', format: 'esm' }),
  build({ ...common, entryPoints: pages, outdir: 'dist/webview', target: 'es2022' }),
]);

// Set Up DSH installs from these. Under their own names, packers would leave them out.
for (const file of ['package.json', 'package-lock.json']) {
  cpSync(`tools/dsh/${file}`, `dist/dsh/pinned-${file}`);
}

mkdirSync('dist/l10n', { recursive: true });
const areas = readdirSync('l10n/zh-cn').map((file) => JSON.parse(readFileSync(`l10n/zh-cn/${file}`, 'utf8')));
writeFileSync('dist/l10n/bundle.l10n.zh-cn.json', JSON.stringify(Object.assign({}, ...areas)));
