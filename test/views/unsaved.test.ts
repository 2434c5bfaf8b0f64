import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { listUnsaved, unsavedElsewhere } from '../../src/views/unsaved/other-windows';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';

describe('unsaved files in other windows', () => {
  it('count for as long as their window is open', async () => {
    const storage = new Folder(scratchFolder());
    const context = { globalStorageUri: { fsPath: storage.path } } as Parameters<typeof listUnsaved>[0];
    await listUnsaved(context, ['/a.txt']);
    assert.deepEqual(await unsavedElsewhere(context), []);

    const { pid } = spawnSync('git', ['--version']);
    storage.write({
      'unsaved/open.json': storage.read(`unsaved/${process.pid}.json`),
      'unsaved/closed.json': JSON.stringify({ window: { pid, host: hostname() }, files: ['/b.txt'] }),
    });
    await listUnsaved(context, []);
    assert.deepEqual(await unsavedElsewhere(context), ['/a.txt']);
    assert.deepEqual(readdirSync(join(storage.path, 'unsaved')), ['open.json']);
  });
});
