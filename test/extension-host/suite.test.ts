import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { Test } from 'mocha';
import { ROOT } from '../../scripts/toolchain/cache';
import { dsh } from '../../scripts/toolchain/tools';
import { vsix } from '../../scripts/toolchain/vsix';
import { isolatedEnvironment } from '../support/editor-environment';
import { createRepository, Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { runInEditor } from './editors';
import type { Outcome } from './inside';

/** An extension that is activated before Tower, only to let the suite prepare. */
function forerunnerOf(suite: string) {
  const manifest = { name: 'forerunner', publisher: 'test', version: '1.0.0', engines: { vscode: '^1.0.0' } };
  return {
    'forerunner/package.json': JSON.stringify({ ...manifest, main: 'main.js', activationEvents: ['*'] }),
    'forerunner/main.js': `exports.activate = require(${JSON.stringify(suite)}).prepare;`,
  };
}

describe('the extension host', function () {
  this.timeout(900_000);
  const inside = describe('inside', () => undefined);

  it('runs the suite to its end', async () => {
    vsix();
    const suite = join(ROOT, 'dist/host-suite.cjs');
    const home = new Folder(scratchFolder());
    await build({
      entryPoints: [join(__dirname, 'inside/index.ts')],
      outfile: suite,
      bundle: true,
      platform: 'node',
      mainFields: ['module', 'main'],
      external: ['vscode', 'mocha'],
      loader: { '.md': 'text' },
    });
    const folders = [scratchFolder('empty'), createRepository().path].map((path) => ({ path }));
    home.write({ 'tests.code-workspace': JSON.stringify({ folders }), ...forerunnerOf(suite) });
    const report = join(home.path, 'report.json');
    const program = await dsh();
    await runInEditor({
      suite,
      forerunner: join(home.path, 'forerunner'),
      workspace: join(home.path, 'tests.code-workspace'),
      env: {
        ...isolatedEnvironment(),
        PATH: program.path,
        // Where DSH would turn until a test gives it the scripted model. Port 0 cannot be connected to.
        DEEPSEEK_BASE_URL: 'http://127.0.0.1:0',
        TOWER_TEST_DSH: JSON.stringify(program),
        TOWER_TEST_REPORT: report,
      },
    });

    assert.ok(existsSync(report), 'The extension host ended before the suite did.');
    const outcomes: Outcome[] = JSON.parse(readFileSync(report, 'utf8'));
    assert.notEqual(outcomes.length, 0);
    for (const { title, milliseconds, failure } of outcomes) {
      const timed = milliseconds >= 1000 ? `${title} (${milliseconds}ms)` : title;
      inside.addTest(new Test(timed, () => assert.ifError(failure)));
    }
  });
});
