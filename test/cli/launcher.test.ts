import assert from 'node:assert/strict';
import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execute } from '../../scripts/toolchain/cache';
import { cliPath } from '../support/cli';
import { createRepository } from '../support/repository';
import { scratchFolder } from '../support/scratch';

describe("the command's compiled code", () => {
  const repo = createRepository();
  const home = scratchFolder();
  const alone = join(scratchFolder(), 'tower.cjs');
  const cache = () => join(home, 'tower-scout', readdirSync(join(home, 'tower-scout'))[0]);
  const assertRuns = (XDG_CACHE_HOME = home) =>
    assert.match(execute(process.execPath, [alone, 'status'], repo.path, { XDG_CACHE_HOME }), /No missions/);

  before(() => copyFileSync(cliPath(), alone));

  it('is written once, and then used', () => {
    assertRuns();
    const { ino, mtimeMs } = statSync(cache());
    assertRuns();
    assert.deepEqual([statSync(cache()).ino, statSync(cache()).mtimeMs], [ino, mtimeMs]);
  });

  const DAMAGE = {
    'is empty': () => Buffer.alloc(0),
    'is cut short': (bytes: Buffer) => bytes.subarray(0, bytes.length / 2),
    'has a hole': (bytes: Buffer) => bytes.fill(0, bytes.length >> 1, (bytes.length >> 1) + 4096),
    'is from another build': (bytes: Buffer) => Buffer.concat([Buffer.from('other'), bytes]),
  };
  for (const [how, damage] of Object.entries(DAMAGE)) {
    it(`is replaced where it ${how}`, () => {
      const damaged = damage(readFileSync(cache()));
      writeFileSync(cache(), damaged);
      assertRuns();
      assert.ok(!readFileSync(cache()).equals(damaged));
    });
  }

  it('is done without where it cannot be stored', () => assertRuns(alone));
});
