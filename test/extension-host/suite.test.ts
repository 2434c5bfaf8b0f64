import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { Test } from 'mocha';
import { ROOT } from '../../scripts/toolchain/cache';
import { dsh } from '../../scripts/toolchain/tools';
import { vsix } from '../../scripts/toolchain/vsix';
import { isolatedEnvironment } from '../support/editor';
import { createRepository, Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { runInEditor } from './editors';
import type { Outcome } from './inside';

describe('the extension host', function () {
  this.timeout(600_000);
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
      // The suite's own scratch folders then lie in this one, and go with it.
      define: { __dirname: JSON.stringify(join(home.path, 'test/support')) },
    });
    home.write({ 'tests.code-workspace': JSON.stringify({ folders: [{ path: createRepository().path }] }) });
    const report = join(home.path, 'report.json');
    const env = { ...isolatedEnvironment(), PATH: (await dsh()).path, TOWER_TEST_REPORT: report };
    await runInEditor({ suite, workspace: join(home.path, 'tests.code-workspace'), env });

    assert.ok(existsSync(report), 'The extension host ended before the suite did.');
    const outcomes: Outcome[] = JSON.parse(readFileSync(report, 'utf8'));
    assert.notEqual(outcomes.length, 0);
    for (const { title, failure } of outcomes) {
      inside.addTest(new Test(title, () => assert.ok(!failure, failure)));
    }
  });
});
