import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { derivedFiles } from '../../scripts/settings';
import { ROOT } from '../../scripts/toolchain/cache';

describe("what follows from the configuration's schema", () => {
  for (const [file, content] of Object.entries(derivedFiles())) {
    it(`${file} is current (else run \`npm run settings\`)`, () => {
      assert.deepEqual(JSON.parse(readFileSync(join(ROOT, file), 'utf8')), content);
    });
  }
});
