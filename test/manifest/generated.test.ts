import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { generatedFiles } from '../../scripts/manifest/main';
import { ROOT } from '../../scripts/toolchain/cache';

describe("what follows from the table of commands and the configuration's schema", () => {
  for (const [file, content] of Object.entries(generatedFiles())) {
    it(`${file} is current (else run \`npm run manifest\`)`, () => {
      assert.deepEqual(JSON.parse(readFileSync(join(ROOT, file), 'utf8')), content);
    });
  }
});
