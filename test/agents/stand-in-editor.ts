import { join } from 'node:path';
import { buildSync } from 'esbuild';

/** A fresh copy of one of the editor's agent modules, with a stand-in for the `vscode` module. */
export function loadWith(vscode: object, file: string) {
  const entryPoints = [join(__dirname, '../../src/views/agents', file)];
  const options = { entryPoints, bundle: true, write: false, platform: 'node', external: ['vscode'] };
  const loaded = { exports: {} };
  const load = (name: string) => (name === 'vscode' ? vscode : module.require(name));
  new Function('module', 'require', buildSync(options).outputFiles[0].text)(loaded, load);
  return loaded.exports;
}
