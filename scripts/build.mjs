import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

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

/** Moves a large library into a file of its own, which the editor reads only when the library is first used. */
function loadedOnDemand(name, filter) {
  return {
    name,
    setup(bundler) {
      const modules = new Set();
      bundler.onResolve({ filter }, ({ path }) => ({ path, namespace: name }));
      bundler.onResolve({ filter: /./, namespace: name }, ({ path }) => ({ path, external: true }));
      bundler.onLoad({ filter, namespace: name }, ({ path }) => {
        modules.add(path);
        return { contents: `module.exports = require('./${name}.js')['${path}'];` };
      });
      bundler.onEnd(async () => {
        const contents = [...modules].map(
          (path, index) => `import * as m${index} from '${path}'; export { m${index} as '${path}' };`,
        );
        const stdin = { contents: contents.join('\n'), resolveDir: '.' };
        await build({ ...node, stdin, outfile: `dist/${name}.js` });
      });
    },
  };
}

const bundles = [
  {
    ...node,
    entryPoints: ['src/extension.ts'],
    outfile: 'dist/extension.js',
    external: ['vscode'],
    plugins: [
      englishZod,
      loadedOnDemand('mcp', /^@modelcontextprotocol\/sdk/),
      loadedOnDemand('acp', /^@agentclientprotocol\/sdk/),
      loadedOnDemand('yaml', /^yaml$/),
    ],
  },
  {
    ...node,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/cli.js',
    banner: { js: '#!/usr/bin/env node' },
  },
  { ...node, entryPoints: ['src/dsh-plugin/index.ts'], outfile: 'dist/dsh-plugin.mjs', format: 'esm' },
  ...readdirSync('webview').map((page) => ({
    ...common,
    entryPoints: [`webview/${page}/main.tsx`],
    outfile: `dist/webview/${page}.js`,
    target: 'es2022',
  })),
];

rmSync('dist', { recursive: true, force: true });
await Promise.all(bundles.filter(({ entryPoints }) => existsSync(entryPoints[0])).map(build));

// Set Up DSH installs from these. Under their own names, packers would leave them out.
for (const file of ['package.json', 'package-lock.json']) {
  cpSync(`tools/dsh/${file}`, `dist/dsh/pinned-${file}`);
}

mkdirSync('dist/l10n', { recursive: true });
const areas = readdirSync('l10n/zh-cn').map((file) => JSON.parse(readFileSync(`l10n/zh-cn/${file}`, 'utf8')));
writeFileSync('dist/l10n/bundle.l10n.zh-cn.json', JSON.stringify(Object.assign({}, ...areas)));
