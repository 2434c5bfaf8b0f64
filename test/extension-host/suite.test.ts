import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { Test } from 'mocha';
import { ROOT } from '../../scripts/toolchain/cache';
import { vsix } from '../../scripts/toolchain/vsix';
import { isolatedEnvironment } from '../support/editor';
import { createRepository } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { runInEditor } from './editors';
import type { Outcome } from './inside';

describe('the extension host', function () {
  this.timeout(600_000);
  const inside = describe('inside', () => undefined);

  it('runs the suite to its end', async () => {
    vsix();
    const suite = join(ROOT, 'dist/host-suite.cjs');
    const entryPoints = [join(__dirname, 'inside/index.ts')];
    await build({
      entryPoints,
      outfile: suite,
      bundle: true,
      platform: 'node',
      external: ['vscode', 'mocha'],
    });
    const report = join(scratchFolder(), 'report.json');
    const env = { ...isolatedEnvironment(), TOWER_TEST_REPORT: report };
    await runInEditor({ suite, folder: createRepository().path, env });

    assert.ok(existsSync(report), 'The extension host ended before the suite did.');
    const outcomes: Outcome[] = JSON.parse(readFileSync(report, 'utf8'));
    assert.notEqual(outcomes.length, 0);
    for (const { title, failure } of outcomes)
      inside.addTest(new Test(title, () => assert.ok(!failure, failure)));
  });
});
