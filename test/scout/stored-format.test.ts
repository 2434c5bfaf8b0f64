import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { sampleFolder } from '../support/stored-sample';
import { Harness } from './harness';

const MANIFEST = '.rollout-scout.json';
const CATCH = '.rollout-catches/scout-caught.json';
const sample = sampleFolder('scout-folder-v3');
const [manifest, record] = [MANIFEST, CATCH].map((name) => JSON.parse(sample.read(name)));

/** Scout on a copy of the released folder, in which a newer release has replaced these files. */
async function openWith(files: Record<string, object>) {
  const folder = new Folder(scratchFolder('stored'));
  cpSync(sample.path, folder.path, { recursive: true });
  for (const [name, content] of Object.entries(files)) folder.write({ [name]: JSON.stringify(content) });
  const before = folder.snapshot();
  const h = await Harness.create({ folder: folder.path });
  for (const id of manifest.owned) h.runtime.logs.set(id, { cwd: folder.path });
  const stored = (name: string) => JSON.parse(folder.read(name));
  const rename = () => h.act('rename', { id: 'scout-caught', title: 'Renamed' });
  return { h, folder, before, stored, rename };
}

const RENAMED = { title: 'Renamed', retention: 'manual' };
const REAPED = { owned: ['scout-caught', 'scout-bare'], deleting: [] };

describe("Scout's files", () => {
  it('are unchanged by reading, and written in the versions that the first release reads', async () => {
    const { h, folder, before, stored, rename } = await openWith({});
    await h.act('refresh');
    assert.deepEqual(folder.snapshot(), before);
    await h.act('reap');
    await rename();
    assert.deepEqual(stored(MANIFEST), { ...manifest, ...REAPED, version: 3 });
    assert.deepEqual(stored(CATCH), { ...record, ...RENAMED, version: 1 });
    assert.deepEqual(Object.keys(folder.snapshot()), Object.keys(before));
  });

  it("open whole after a run against a baseline, with the catch's dropped try and label", async () => {
    const folder = new Folder(scratchFolder('stored'));
    for (const name of ['scout-baseline-1', 'scout-folder-v3-baseline']) {
      cpSync(sampleFolder(name).path, folder.path, { recursive: true });
    }
    const released = JSON.parse(folder.read(MANIFEST));
    const [id] = released.protected;
    const stored = () => JSON.parse(folder.read(`.rollout-catches/${id}.json`));
    const caught = stored();
    const h = await Harness.create({ folder: folder.path, detector: 'baseline' });
    for (const owned of released.owned) h.runtime.logs.set(owned, { cwd: folder.path });

    const { z, baseline, cutOff, retries } = h.card(id);
    assert.deepEqual([z, baseline, cutOff, retries], [caught.z, caught.baseline, true, 1]);
    const { entries } = (await h.act('conversation', { id })).conversation;
    assert.deepEqual(
      entries.flatMap(({ dropped }) => dropped ?? []),
      ['The connection failed.'],
    );
    await h.act('refresh');
    const { labels } = (await h.act('forecast')).forecast.baseline;
    assert.deepEqual(
      labels.map((each) => [each.id, each.label]),
      [[id, 'rollout']],
    );

    await h.act('rename', { id, title: 'Renamed' });
    assert.deepEqual(stored(), { ...caught, ...RENAMED });
    assert.deepEqual([h.manifest, released.formerlyKept.length], [released, 1]);
  });

  it('keep unknown fields at every level', async () => {
    const newerManifest = { ...manifest, tags: { 'scout-caught': ['good'] } };
    const newerRecord = {
      ...record,
      cost: { cents: 3 },
      model: { ...record.model, region: 'eu' },
      judgement: { ...record.judgement, confidence: 0.9 },
      hits: record.hits.map((hit) => ({ ...hit, offset: 0 })),
      entries: record.entries.map((entry, at) => ({ ...entry, at })),
    };
    const { h, stored, rename } = await openWith({ [MANIFEST]: newerManifest, [CATCH]: newerRecord });
    await h.act('reap');
    await rename();
    assert.deepEqual(stored(MANIFEST), { ...newerManifest, ...REAPED });
    assert.deepEqual(stored(CATCH), { ...newerRecord, ...RENAMED });
  });

  it('keep a newer version that lets this release write', async () => {
    const newerManifest = { ...manifest, version: 4, oldestWriter: 3 };
    const newerRecord = { ...record, version: 2, oldestWriter: 1 };
    const { h, stored, rename } = await openWith({ [MANIFEST]: newerManifest, [CATCH]: newerRecord });
    await h.act('reap');
    await rename();
    assert.deepEqual(stored(MANIFEST), { ...newerManifest, ...REAPED });
    assert.deepEqual(stored(CATCH), { ...newerRecord, ...RENAMED });
  });

  it('show their catches, and start and delete nothing, where only a newer release may write', async () => {
    const { h, folder, before } = await openWith({
      [MANIFEST]: { ...manifest, version: 4, oldestWriter: 4 },
    });
    assert.equal(h.card('scout-caught').preview, "I'll see.");
    for (const action of ['reap', 'start']) assert.equal((await h.refused(action)).code, 'state-unsupported');
    assert.equal((await h.refused('unprotect', { id: 'scout-caught' })).code, 'state-unsupported');
    assert.deepEqual([folder.snapshot(), [...h.runtime.logs.keys()]], [before, manifest.owned]);
  });

  for (const [what, newer, preview] of [
    ['may only read', { version: 2, oldestWriter: 2 }, "I'll see."],
    ['cannot read', { version: 2 }, ''],
  ] as const) {
    it(`leave alone the record of a catch that this release ${what}`, async () => {
      const { h, folder, before, rename } = await openWith({ [CATCH]: { ...record, ...newer } });
      assert.equal(h.card('scout-caught').preview, preview);
      await rename();
      assert.equal(folder.read(CATCH), before[CATCH]);
    });
  }
});
