import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readTraces } from '../../src/scout/classifier/files';
import { STYLES, written } from '../scout/baseline-styles';
import { tower } from '../support/cli';
import { scratchFolder } from '../support/scratch';

const OLD = written(STYLES.PLAIN, 21);
const [NEW] = written(STYLES.LISTED, 1);
const CLOSE = written(STYLES.CLOSE, 4, 4);

const SAVED_AS = {
  'bom.txt': `\uFEFF${NEW}\n`,
  'colour.txt': `\x1b[2m${NEW}\x1b[0m`,
  'crlf.TXT': NEW.replaceAll('\n', '\r\n'),
  'signed.txt': `\n<signature>c2FtcGxl</signature>\n${NEW}`,
  'utf16.txt': Buffer.from(`\uFEFF${NEW}`, 'utf16le'),
};
const STRAYS = {
  '.DS_Store': '\0\0',
  '._bom.txt': '\0\x05',
  'notes.md': 'Notes',
  'blank.txt': ' \r\n',
  'sub.txt/a.txt': NEW,
};

describe('tower scout classify --baseline', () => {
  let folder: string;
  const classify = (...args: string[]) => tower(folder, ['scout', 'classify', ...args]);
  const save = (under: string, files: Record<string, string | Buffer>) => {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, under, name)), { recursive: true });
      writeFileSync(join(folder, under, name), content);
    }
  };
  const numbered = (texts: string[]) => Object.fromEntries(texts.map((text, i) => [`${i}.txt`, text]));

  before(() => {
    folder = scratchFolder();
    save('.', { 'old.txt': OLD[20], 'new.txt': NEW, 'close.txt': CLOSE[3], 'empty.txt': '' });
    save('old', numbered(OLD.slice(0, 20)));
    save('few', numbered(OLD.slice(0, 5)));
    save('fewer', { ...numbered(OLD.slice(0, 4)), ...STRAYS });
    save('catches', numbered(CLOSE.slice(0, 3)));
    save('saved', { ...SAVED_AS, ...STRAYS });
    save('none', STRAYS);
  });

  it('adds z and read to the fields of a result', async () => {
    const { code, stderr, json } = await classify(
      'old.txt',
      'new.txt',
      'empty.txt',
      '--baseline',
      'old',
      '--json',
    );
    assert.deepEqual([code, stderr], [0, '']);
    const fields = ['file', 'verdict', 'reason', 'score', 'positive', 'negative', 'paragraphs', 'z', 'read'];
    for (const result of json) assert.deepEqual(Object.keys(result), fields);
    const [old, kept, empty] = json;
    assert.deepEqual([old.verdict, kept.verdict, kept.read], ['old', 'rollout', 500]);
    assert.ok(old.z < kept.z && old.score < 0.5 && kept.score > 0.5);
    assert.deepEqual([empty.verdict, empty.reason, empty.z, empty.read], ['unknown', 'empty', null, 0]);
  });

  it('judges a file as people save it like a clean one', async () => {
    const files = Object.keys(SAVED_AS).map((name) => join('saved', name));
    const [clean, ...others] = (await classify('new.txt', ...files, '--baseline', 'old', '--json')).json;
    assert.deepEqual(
      others,
      files.map((file) => ({ ...clean, file })),
    );
  });

  it('reads the traces of a folder, and leaves out stray and blank files', async () => {
    const traces = await readTraces(join(folder, 'saved'));
    assert.deepEqual(
      traces.map(({ name, text }) => [name, text.replaceAll('\r', '')]),
      Object.keys(SAVED_AS).map((name) => [name, NEW]),
    );
  });

  it('uses the catches and the sensitivity', async () => {
    const judged = async (...args: string[]) =>
      (await classify('close.txt', '--baseline', 'old', '--json', ...args)).json[0];
    const [strict, loose, sharpened] = [
      await judged(),
      await judged('--sensitivity', 'loose'),
      await judged('--catches', 'catches'),
    ];
    assert.ok(loose.score > strict.score);
    assert.deepEqual([strict.verdict, sharpened.verdict], ['old', 'rollout']);
  });

  it('prints a table, and warns of few traces and of no catches', async () => {
    const { code, stdout, stderr } = await classify('new.txt', '--baseline', 'few', '--catches', 'none');
    assert.equal(code, 0);
    assert.match(stdout, /Z +READ\nnew\.txt +rollout .* 500\n/);
    assert.match(stderr, /few has only 5 traces.*\n.*none has no \.txt file with reasoning/);
  });

  for (const [args, message] of [
    ['--baseline gone', /gone does not exist/],
    ['--baseline old --catches new.txt', /new\.txt is not a folder/],
    ['--baseline fewer', /fewer has too few \.txt files with reasoning: 4/],
    ['--catches catches', /--catches needs a baseline/],
    ['--sensitivity loose', /--sensitivity needs a baseline/],
    ['--baseline old --sensitivity wild', /strict, loose/],
    ['--baseline old --profile p.json', /--profile and --baseline/],
  ] as const) {
    it(`refuses ${args}`, async () => {
      const { code, stderr } = await classify('new.txt', ...args.split(' '));
      assert.equal(code, 2);
      assert.match(stderr, message);
    });
  }
});
