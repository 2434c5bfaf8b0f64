import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { launchFor } from '../../src/agents/dsh/launch';
import { installDsh } from '../../src/agents/dsh/install';
import { DSH_SCRIPT } from '../../src/agents/dsh/locate';
import { installedCopy } from '../support/dsh';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';

// Real npm, with a folder of this test's standing in for the 300 MB of the real lockfile.
describe('installing DSH', () => {
  async function install(lockfile?: string, signal = new AbortController().signal) {
    const storage = new Folder(scratchFolder());
    const dependencies = { '@deepseek-ai/dsh': 'file:../pins/dsh' };
    const packages = {
      '': { dependencies },
      '../pins/dsh': { name: '@deepseek-ai/dsh', version: '1.0.0' },
      'node_modules/@deepseek-ai/dsh': { resolved: '../pins/dsh', link: true },
    };
    storage.write({
      'pins/dsh/package.json': JSON.stringify(packages['../pins/dsh']),
      'pins/dsh/lib/bin.js': '',
      'pins/pinned-package.json': JSON.stringify({ dependencies }),
      'pins/pinned-package-lock.json': lockfile ?? JSON.stringify({ lockfileVersion: 3, packages }),
    });
    const [pinsFolder, installFolder] = ['pins', 'dsh'].map((name) => join(storage.path, name));
    const env = {
      ...process.env,
      PATH: (await installedCopy()).PATH,
      DSH_HOME: scratchFolder(),
      npm_config_offline: 'true',
    };
    const error = await installDsh({ pinsFolder, installFolder, env, log: () => undefined, signal }).catch(
      (e) => e,
    );
    const { command } = await launchFor({ installFolder }, env, '');
    return { error, command, installFolder, left: readdirSync(storage.path) };
  }

  it('gives a DSH that is used from then on', async () => {
    const { error, command, installFolder, left } = await install();
    assert.deepEqual([error, command, left], [undefined, [join(installFolder, DSH_SCRIPT)], ['dsh', 'pins']]);
  });

  it("leaves nothing after a failure, and shows npm's words", async () => {
    const { error, command, left } = await install('not JSON');
    assert.match(error.message, /npm did not install DSH.*npm (error|ERR!)/s);
    assert.deepEqual([command, left], [['dsh'], ['pins']]);
  });

  it('leaves nothing when it is cancelled', async () => {
    const { error, left } = await install(undefined, AbortSignal.abort());
    assert.match(error.message, /cancelled/);
    assert.deepEqual(left, ['pins']);
  });
});
