import assert from 'node:assert/strict';
import { themeVariablesInUse } from '../../scripts/screenshots/themes';
import { vsix } from '../../scripts/toolchain/vsix';
import themes from './support/themes.json';

describe("the editor's recorded themes", () => {
  it('have every variable that the built pages use', () => {
    vsix();
    for (const variables of Object.values(themes)) {
      assert.deepEqual(Object.keys(variables), themeVariablesInUse(), 'Run `npm run screenshots -- themes`.');
    }
  });
});
