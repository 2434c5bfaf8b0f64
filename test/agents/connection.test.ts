import assert from 'node:assert/strict';
import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'yaml';
import { connect, disconnect, planConnection } from '../../src/agents/dsh/connection';
import { editPatchFile } from '../../src/agents/dsh/patch-file';
import { pluginCopyPath, updatePluginCopy } from '../../src/agents/dsh/plugin-copy';
import { withoutTowerRow, withTowerRow } from '../../src/agents/dsh/tower-row';
import { pluginPath, ScriptedDsh } from '../support/dsh';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { sampleFolder } from '../support/stored-sample';

const URL = 'file:///home/me/.dsh/tower-mode/plugin.mjs';
const ROW = { insert: [{ id: 'tower-mode', name: URL }] };
const rowsOf = (text: string) => parse(text, { logLevel: 'error' });

describe("our row in DSH's patch file", () => {
  const pieces = fc.constantFrom(
    '# A comment\n',
    '\n',
    '- {id: a,   disabled: true}  # why\n',
    '- id: b\n  config:\n    root: !!js process.cwd()\n',
    "- insert:\n  - id: c\n    name: 'tower-mode'\n",
  );

  it('is found and removed where a release wrote it', () => {
    assert.equal(
      withoutTowerRow(sampleFolder('.').read('dsh-patch-1.yml')),
      '# Mine\n- id: session-telemetry-otel\n  disabled: true\n',
    );
  });

  it("leaves every byte of the user's rows and comments, coming and going", () => {
    fc.assert(
      fc.property(fc.array(pieces), fc.array(pieces), fc.string({ unit: 'binary' }), (above, below, url) => {
        const [before, later] = [`- id: first\n${above.join('')}`, below.join('')];
        const added = withTowerRow(before, url);
        assert.ok(added.startsWith(before));
        assert.deepEqual(rowsOf(added).at(-1), { insert: [{ id: 'tower-mode', name: url }] });
        assert.equal(withTowerRow(added, url), added);
        assert.equal(withoutTowerRow(added + later), before + later);
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  for (const [layout, text, rows] of [
    ['no text', '', []],
    ['only a comment', '# Mine', []],
    ['an empty list', '# Mine\n[]\n', []],
    ['JSON', '# Mine\n[{"id": "a"}]', [{ id: 'a' }]],
    ['an indented list', '# Mine\n  - id: a\n', [{ id: 'a' }]],
    ['document markers', '# Mine\n---\n- id: a\n...\n', [{ id: 'a' }]],
    [
      'an older row among others',
      '# Mine\n- insert:\n  - id: tower-mode\n    name: old\n  - id: a\n',
      [{ insert: [{ id: 'a' }] }],
    ],
  ] as const) {
    it(`goes into and out of a file with ${layout}`, () => {
      const added = withTowerRow(text, URL);
      assert.deepEqual(rowsOf(added), [...rows, ROW]);
      assert.deepEqual(rowsOf(withoutTowerRow(added)), rows);
      assert.equal(withoutTowerRow(added).includes('# Mine'), text !== '');
    });
  }

  it('refuses a file that is broken or no list', () => {
    assert.throws(() => withTowerRow('- a\n- [b\n', URL), { code: 'config-invalid', message: /line \d/ });
    assert.throws(() => withTowerRow('id: a\n', URL), { code: 'config-invalid', message: /not a list/ });
  });

  it('keeps a link, its permissions and CRLF, and reads past a BOM', async () => {
    const home = new Folder(scratchFolder());
    home.write({ 'dotfile.yml': '\ufeff- id: a\r\n' });
    const [target, link] = ['dotfile.yml', 'cordis.patch.yml'].map((name) => join(home.path, name));
    chmodSync(target, 0o600);
    const { mode } = statSync(target);
    symlinkSync(target, link);
    await editPatchFile(home.path, (text) => withTowerRow(text, URL));
    assert.deepEqual(rowsOf(home.read('dotfile.yml')), [{ id: 'a' }, ROW]);
    assert.doesNotMatch(home.read('dotfile.yml'), /[^\r]\n/);
    assert.deepEqual([lstatSync(link).isSymbolicLink(), statSync(target).mode], [true, mode]);
  });
});

describe('connecting DSH', () => {
  let dsh: ScriptedDsh;
  let home: Folder;
  const launch = (plugin = pluginPath()) => ({
    command: dsh.command,
    env: dsh.wholeEnv,
    pluginPath: plugin,
  });
  const log = () => undefined;

  beforeEach(async () => {
    dsh = await ScriptedDsh.start();
    home = new Folder(dsh.home);
  });
  afterEach(() => dsh.dispose());

  it('is checked in real DSH, outlasts an update, and can be taken back', async () => {
    const original = home.read('cordis.patch.yml');
    await connect(launch(), await planConnection(home.path), log);
    const { before, after } = await planConnection(home.path);
    assert.equal(before, after);
    assert.ok(!after.includes(pluginPath()));

    home.write({ 'next-release.mjs': '// Newer' });
    await updatePluginCopy(home.path, join(home.path, 'next-release.mjs'));
    assert.equal(readFileSync(pluginCopyPath(home.path), 'utf8'), '// Newer');

    assert.deepEqual([await disconnect(home.path), await disconnect(home.path)], [true, false]);
    await updatePluginCopy(home.path, pluginPath());
    assert.equal(home.read('cordis.patch.yml'), original);
    assert.equal(existsSync(pluginCopyPath(home.path)), false);
  });

  it('puts the file back when DSH does not start with it', async () => {
    const change = await planConnection(home.path);
    await assert.rejects(connect({ ...launch(), command: ['no-such-dsh'] }, change, log), /not found/);
    assert.equal(home.read('cordis.patch.yml'), change.before);
  });

  it('does not overwrite what changed while the user was looking', async () => {
    const change = await planConnection(home.path);
    home.write({ 'cordis.patch.yml': `${change.before}# New\n` });
    await assert.rejects(connect(launch(), change, log), /changed meanwhile/);
    assert.equal(home.read('cordis.patch.yml'), `${change.before}# New\n`);
  });
});
