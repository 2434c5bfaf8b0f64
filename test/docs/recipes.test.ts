import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/toolchain/cache';
import { parseConfig } from '../../src/tower/config/parse';

describe('the recipes', () => {
  const recipes = readFileSync(join(ROOT, 'docs/recipes.md'), 'utf8').split(/^## /m).slice(1);

  for (const recipe of recipes) {
    const [title] = recipe.split('\n');
    it(`"${title}" has settings that Tower accepts, with a set-up and a check`, () => {
      const files = [...recipe.matchAll(/^```jsonc\n([^]*?)^```/gm)];
      assert.notEqual(files.length, 0);
      for (const [, text] of files) {
        const config = parseConfig(text, title);
        assert.ok(config['worktrees.setup']?.length && config['checks.commands']?.length, text);
      }
    });
  }
});
