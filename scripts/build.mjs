import { existsSync, readdirSync } from 'node:fs';
import { build } from 'esbuild';

const common = { bundle: true, minify: true, logLevel: 'warning', loader: { '.md': 'text', '.ttf': 'file' } };
const node = { ...common, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

const bundles = [
  { ...node, entryPoints: ['src/extension.ts'], outfile: 'dist/extension.js', external: ['vscode'] },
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

await Promise.all(bundles.filter(({ entryPoints }) => existsSync(entryPoints[0])).map(build));
