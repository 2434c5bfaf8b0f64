import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Folder } from '../support/repository';
import { withFailingDisk } from './failing-disk';
import { Harness, NEW, OLD, until } from './harness';

describe('a Keep that the disk refuses', () => {
  for (const code of ['ENOSPC', 'EROFS'] as const) {
    for (const how of ['automatic', 'by hand']) {
      it(`is unsaved and safe until a retry works: ${how}, ${code}`, async () => {
        const h = await Harness.running({ autoDelete: true });
        await withFailingDisk(h.settings.folder, code, async () => {
          await h.finish(h.id, how === 'automatic' ? NEW : OLD);
          if (how === 'by hand') assert.match((await h.refused('protect', { id: h.id })).error, /Free some/);
          await until('the failure', () => h.card(h.id).unsaved);
          await h.clock.advance(10_000);
          // This waits its turn behind the retries, so that none of them meets the mended disk.
          await h.refused('protect', { id: h.id });
        });
        for (const action of ['clear', 'reap', 'delete-all']) await h.act(action);
        assert.deepEqual([h.card(h.id).unsaved, h.runtime.count('delete')], [true, 0]);
        await h.clock.advance(2000);
        await until('the retry', () => !h.card(h.id).unsaved);
        assert.deepEqual([h.manifest.protected, h.card(h.id).error], [[h.id], null]);
        assert.deepEqual(readdirSync(h.settings.folder), ['.rollout-catches', '.rollout-scout.json']);
      });
    }
  }

  it('keeps other windows from sweeping, though the disk took nothing', async () => {
    const h = await Harness.running();
    await withFailingDisk(h.settings.folder, 'EROFS', async () => {
      await h.finish(h.id, NEW);
      await h.refused('protect', { id: h.id });
    });
    assert.equal((await (await h.anotherWindow()).refused('reap')).code, 'workspace-busy');
    await h.scout.dispose();
    assert.deepEqual([h.manifest.protected, h.clock.hasTimers], [[h.id], false]);
  });

  it('outlasts a window that closes while the disk is full', async () => {
    const h = await Harness.running();
    await withFailingDisk(h.settings.folder, 'ENOSPC', async () => {
      await h.finish(h.id, NEW);
      await h.scout.dispose();
    });
    assert.match(h.log.join(), /was not saved/);
    const next = await h.anotherWindow();
    await next.act('delete-all');
    assert.deepEqual([next.card(h.id).protected, h.runtime.count('delete')], [true, 0]);
    await next.act('unprotect', { id: h.id });
    await next.act('delete-all');
    assert.equal(h.runtime.logs.size, 0);
  });
});

describe("a damaged file in Scout's folder", () => {
  const DAMAGE: Record<string, (name: string, text: string) => Record<string, string>> = {
    empty: (name) => ({ [name]: '' }),
    cut: (name, text) => ({ [name]: text.slice(0, 30) }),
    'filled with NUL': (name, text) => ({ [name]: '\0'.repeat(text.length) }),
    'of the wrong type': (name, text) => ({ [name]: text.replaceAll(/\[[^\]]*\]/g, '7') }),
    'a folder': (name) => ({ [`${name}/inside`]: '' }),
  };

  /** A folder with one catch and a profile, whose window has closed. */
  async function withCatch() {
    const h = await Harness.running();
    await h.finish(h.id, NEW);
    await h.scout.editableProfile();
    await h.scout.dispose();
    const folder = new Folder(h.settings.folder);
    const replace = (name: string, files: Record<string, string>) => {
      rmSync(join(folder.path, name), { recursive: true });
      folder.write(files);
    };
    return { h, folder, replace, record: `.rollout-catches/${h.id}.json` };
  }

  for (const [what, damage] of Object.entries(DAMAGE)) {
    it(`is named and left alone, and its catch stays kept: a record that is ${what}`, async () => {
      const { h, folder, replace, record } = await withCatch();
      const text = folder.read(record);
      replace(record, damage(record, text));
      const before = folder.snapshot();
      const next = await h.anotherWindow();
      await next.act('protect', { id: h.id });
      await next.act('delete-all');
      const { error, unsaved } = next.card(h.id);
      assert.ok(error.includes(record) && error.includes('move it away') && !unsaved, error);
      assert.deepEqual([folder.snapshot(), h.runtime.logs.size], [before, 1]);

      replace(record, { [record]: text });
      await next.act('refresh');
      assert.deepEqual(next.card(h.id), h.card(h.id));
    });

    for (const [name, stops, spares] of [
      ['.rollout-scout.json', ['start', 'reap', 'delete-all'], 'self-check'],
      ['rollout-profile.json', ['start', 'self-check'], 'delete-all'],
    ] as const) {
      it(`stops only what needs it: ${name} that is ${what}`, async () => {
        const { h, folder, replace } = await withCatch();
        replace(name, damage(name, folder.read(name)));
        const before = folder.snapshot();
        const next = await h.anotherWindow();
        for (const action of stops) {
          assert.match((await next.refused(action)).error, new RegExp(`${name}.*move it`));
        }
        await next.act(spares);
        assert.deepEqual([folder.snapshot(), h.runtime.logs.size], [before, 1]);
      });
    }
  }

  it("is written again from the card's memory once it is moved away", async () => {
    const { h, folder, replace, record } = await withCatch();
    const next = await h.anotherWindow();
    replace('.rollout-catches', { '.rollout-catches': '' });
    await next.act('protect', { id: h.id });
    assert.match(next.card(h.id).error, /\.rollout-catches is a file/);
    replace('.rollout-catches', {});
    await next.act('refresh');
    await until('the record', () => existsSync(join(folder.path, record)) && !next.card(h.id).error);
  });

  it('stops the self-check alone, where it is a sample or their folder', async () => {
    for (const files of [{ 'rollout-samples': '' }, { 'rollout-samples/old/a.txt': '\0\0\0' }]) {
      const h = await Harness.create();
      new Folder(h.settings.folder).write(files);
      assert.match((await h.refused('self-check')).error, /rollout-samples.*move it away/i);
      await h.act('start');
    }
  });
});
