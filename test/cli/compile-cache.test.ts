import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execute } from '../../scripts/toolchain/cache';
import { dsh } from '../../scripts/toolchain/tools';
import { cliPath } from '../support/cli';
import { createRepository } from '../support/repository';
import { scratchFolder } from '../support/scratch';

describe("the command's compiled code", () => {
  const repo = createRepository();
  const [home, temp] = [scratchFolder(), scratchFolder()];
  let node;

  const assertRuns = (XDG_CACHE_HOME = home) => {
    const env = {
      XDG_CACHE_HOME,
      TMPDIR: temp,
      TEMP: temp,
      TMP: temp,
      NODE_COMPILE_CACHE: undefined,
      NODE_DISABLE_COMPILE_CACHE: undefined,
    };
    assert.match(execute(node, [cliPath(), 'status'], repo.path, env), /No missions/);
  };
  /** The largest file of the cache, which is the program's. */
  const cache = () =>
    readdirSync(join(home, 'tower-scout'), { recursive: true, encoding: 'utf8' })
      .map((file) => join(home, 'tower-scout', file))
      .sort((a, b) => statSync(b).size - statSync(a).size)[0];

  // Node 20 has no compile cache, and the Node that runs DSH has.
  before(async () => ({ node } = await dsh()));

  it('is written once, and then used', () => {
    assertRuns();
    const { ino, mtimeMs, size } = statSync(cache());
    assert.ok(size > 100_000);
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
      const file = cache();
      const damaged = damage(readFileSync(file));
      writeFileSync(file, damaged);
      assertRuns();
      assert.ok(!readFileSync(file).equals(damaged));
    });
  }

  it('is done without where it cannot be stored, and is never put in the temp folder', () => {
    assertRuns(cliPath());
    assert.deepEqual(readdirSync(temp), []);
  });
});
