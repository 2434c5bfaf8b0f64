import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import Mocha from 'mocha';
import { person } from './support/person';
import { standInForPrompts } from './support/prompts';
import { spyOnExtension } from './support/spies';
import { closeTabs } from './support/workspace';

export interface Outcome {
  title: string;
  milliseconds?: number;
  failure?: string;
}

/** Runs before the extension is activated. The suite lies in the extension's folder, so both get one `vscode`. */
export function prepare() {
  standInForPrompts();
  spyOnExtension();
}

/** The editor calls this in its extension host. The report is written last, so a killed host leaves none. */
export async function run() {
  const mocha = new Mocha({ timeout: 240_000, reporter: Mocha.reporters.Base });
  if (process.env.TOWER_TEST_GREP) mocha.grep(process.env.TOWER_TEST_GREP);
  mocha.suite.emit('pre-require', globalThis, 'suite', mocha);
  const errors: string[] = [];
  afterEach(async function () {
    errors.push(...(await person.dismissAll()).map((text) => `${this.currentTest.title}: ${text}`));
    await closeTabs();
  });
  await import('./activation');
  await import('./repositories');
  await import('./planning');
  await import('./source-control');
  await import('./missions');
  await import('./landing');
  await import('./edits');
  await import('./review');
  await import('./maintenance');
  await import('./waits');
  await import('./agents');
  await import('./dsh');
  await import('./palette');
  describe('the extension', () => {
    it('has shown no error that a test did not expect', () => assert.deepEqual(errors, []));
  });

  const outcomes: Outcome[] = [];
  await new Promise((resolve) =>
    mocha
      .run(resolve)
      .on('pass', (test) => outcomes.push({ title: test.fullTitle(), milliseconds: test.duration }))
      .on('fail', (test, error) => outcomes.push({ title: test.fullTitle(), failure: error.stack })),
  );
  // The host is killed next. A DSH that outlived it would write to the scratch folder while that is being removed.
  await createRequire(__filename)('./extension.js').deactivate();
  writeFileSync(String(process.env.TOWER_TEST_REPORT), JSON.stringify(outcomes));
}
