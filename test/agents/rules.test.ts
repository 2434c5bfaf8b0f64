import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { Channel } from '../../src/agents/dsh/channel';
import { parseCommand } from '../../src/dsh-plugin/mode/command';
import { ModeStore } from '../../src/dsh-plugin/mode/mode-store';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';

describe('the channel', () => {
  it('carries any text, however it is cut and whatever else is printed', async () => {
    const texts = fc.string({
      unit: fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\n', '\u001etower:')),
    });
    await fc.assert(
      fc.asyncProperty(texts, fc.string(), fc.integer({ min: 1, max: 9 }), async (text, noise, size) => {
        const [sent, cut, back] = [new PassThrough(), new PassThrough(), new PassThrough()];
        sent.on('data', (bytes: Buffer) => {
          cut.write(`${noise}\n${noise}`);
          for (let at = 0; at < bytes.length; at += size) cut.write(bytes.subarray(at, at + size));
        });
        new Channel(cut, back, { echo: (value) => value });
        assert.equal(await new Channel(back, sent, {}).call('echo', text), text);
      }),
      { seed: 1 },
    );
  });
});

describe('/tower', () => {
  for (const [input, action, text] of [
    ['', 'on', ''],
    [' OFF ', 'off', ''],
    ['off and sum up', 'off', 'and sum up'],
    ['on\nAdd a cart', 'on', 'Add a cart'],
    ['offer a discount', 'on', 'offer a discount'],
    ['on-call page', 'on', 'on-call page'],
    ['reload', 'reload', ''],
    [' Serve ', 'serve', ''],
    ['serve images from a CDN', 'on', 'serve images from a CDN'],
    ['reload the page on save', 'on', 'reload the page on save'],
  ]) {
    it(`reads ${JSON.stringify(input)}`, () => assert.deepEqual(parseCommand(input), { action, text }));
  }
});

describe('stored modes', () => {
  const sample = readFileSync(join(__dirname, '../fixtures/formats/tower-scout-modes-1.json'), 'utf8');
  const homeWith = (content: string) => {
    const home = new Folder(scratchFolder());
    home.write({ 'tower-mode/modes.json': content });
    return home;
  };

  it('opens the first format, also with a BOM and CRLF', async () => {
    for (const content of [sample, `\ufeff${sample.replaceAll('\n', '\r\n')}`]) {
      const modes = await new ModeStore(homeWith(content).path).read();
      assert.equal(modes.get('session-1')?.stateDir, '/home/me/shop/.git/dsh-tower');
    }
  });

  it('keeps the fields that a newer release has added', async () => {
    const newer = { ...JSON.parse(sample), theme: 'dark' };
    newer.conversations['session-1'].goal = { text: 'Ship it' };
    const home = homeWith(JSON.stringify(newer));
    const mode = { stateDir: '/repo', since: 'today' };
    await new ModeStore(home.path).update((modes) => modes.set('another', mode));
    assert.deepEqual(JSON.parse(home.read('tower-mode/modes.json')), {
      ...newer,
      conversations: { ...newer.conversations, another: mode },
    });
  });

  it('loses no change when several processes write', async () => {
    const home = scratchFolder();
    const mode = { stateDir: '', since: '' };
    await Promise.all([...'abcde'].map((id) => new ModeStore(home).update((modes) => modes.set(id, mode))));
    assert.equal((await new ModeStore(home).read()).size, 5);
  });

  it('names a folder in the place of the file', async () => {
    const home = new Folder(scratchFolder());
    home.write({ 'tower-mode/modes.json/inside': '' });
    await assert.rejects(new ModeStore(home.path).read(), /modes\.json .*is a folder.*Move it away/);
  });

  for (const [content, code] of [
    ['{"format":', 'state-corrupt'],
    ['', 'state-corrupt'],
    ['\0\0\0\0', 'state-corrupt'],
    ['{"format":"tower-scout-modes/1","conversations":[]}', 'state-corrupt'],
    ['{"version":1,"sessions":{}}', 'state-unsupported'],
  ]) {
    it(`never overwrites a file that is ${code}: ${JSON.stringify(content)}`, async () => {
      const home = homeWith(content);
      await assert.rejects(
        new ModeStore(home.path).update((modes) => modes.clear()),
        { code, message: /modes\.json .*Move it away/ },
      );
      assert.equal(home.read('tower-mode/modes.json'), content);
    });
  }
});
