import { writeFileSync } from 'node:fs';
import Mocha from 'mocha';

export interface Outcome {
  title: string;
  failure?: string;
}

/** The editor calls this in its extension host. The report is written last, so a killed host leaves none. */
export async function run() {
  const mocha = new Mocha({ timeout: 90_000, reporter: Mocha.reporters.Base });
  mocha.suite.emit('pre-require', globalThis, 'suite', mocha);
  await import('./activation');
  await import('./repositories');

  const outcomes: Outcome[] = [];
  await new Promise((resolve) =>
    mocha
      .run(resolve)
      .on('pass', (test) => outcomes.push({ title: test.fullTitle() }))
      .on('fail', (test, error) => outcomes.push({ title: test.fullTitle(), failure: error.stack })),
  );
  writeFileSync(String(process.env.TOWER_TEST_REPORT), JSON.stringify(outcomes));
}
