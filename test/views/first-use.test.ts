import assert from 'node:assert/strict';
import { parseConfig } from '../../src/tower/config/parse';
import { EMPTY_CONFIG, withValue } from '../../src/views/commands/config-file';
import { suggestCommands } from '../../src/views/commands/suggestions';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';

describe('the commands offered on first use', () => {
  const scripts = '{"scripts":{"lint":"eslint","test":"mocha"}}';
  const cases: [string, Record<string, string | Buffer>, string[][]][] = [
    ['nothing known', { 'README.md': '' }, [[], [], []]],
    [
      'pnpm',
      { 'pnpm-lock.yaml': '', 'package.json': scripts, '.env': '' },
      [['.env'], ['pnpm install --frozen-lockfile'], ['pnpm run lint', 'pnpm run test']],
    ],
    [
      'a manifest in UTF-16',
      { 'package.json': Buffer.from(`\ufeff${scripts}`, 'utf16le') },
      [[], [], ['npm run lint', 'npm run test']],
    ],
    [
      "npm's placeholder test",
      {
        'package-lock.json': '',
        'package.json': '{"scripts":{"test":"echo \\"Error: no test specified\\""}}',
      },
      [[], ['npm ci'], []],
    ],
    ['a broken manifest', { 'package.json': '[{' }, [[], [], []]],
    [
      'Rust and Python',
      { 'Cargo.toml': '', 'uv.lock': '' },
      [[], ['uv sync --frozen'], ['uv run pytest', 'cargo test']],
    ],
    ['make', { Makefile: 'all:\r\ntest: all\r\n' }, [[], [], ['make test']]],
  ];
  for (const [name, files, expected] of cases) {
    it(name, async () => {
      const folder = new Folder(scratchFolder());
      folder.write(files);
      assert.deepEqual(Object.values(await suggestCommands(folder.path)), expected);
    });
  }

  for (const text of [
    EMPTY_CONFIG,
    '// Mine\n{ "checks": { "commands": ["old"], }, }',
    '{ /* Mine */ "checks.commands": [] }',
    '// Mine\n',
  ]) {
    it(`are written into ${JSON.stringify(text.slice(0, 40))}, and its comment stays`, () => {
      const written = withValue(text, 'checks.commands', ['new']);
      assert.deepEqual(parseConfig(written, 'config.json'), { 'checks.commands': ['new'] });
      assert.match(written, /Mine|Tower's/);
    });
  }
});
