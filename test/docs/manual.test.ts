import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REFERENCE, reference } from '../../scripts/reference';
import { ROOT } from '../../scripts/toolchain/cache';
import { ERROR_CODES } from '../../src/platform/errors';
import { FAILURES } from '../../src/tower/gates/table/failures';
import { deadLinks } from '../support/markdown-links';

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
const docs = readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));

describe('the manual', () => {
  it('has a reference that is current; `npm run reference` rewrites it', async () => {
    assert.equal(readFileSync(REFERENCE, 'utf8'), await reference());
  });

  it("says what to do about every code but a gate's, whose row has its remedy", () => {
    const page = read('docs/troubleshooting.md');
    assert.deepEqual(
      Object.keys({ ...ERROR_CODES, ...FAILURES }).filter((code) => !page.includes(`\`${code}\``)),
      [],
    );
  });

  it('lists every page in the README', () => {
    assert.deepEqual(
      docs.filter((page) => !read('README.md').includes(`(${page})`)),
      [],
    );
  });

  it('has no link to a missing page, picture or heading', () => {
    assert.deepEqual(deadLinks(ROOT), []);
  });
});
