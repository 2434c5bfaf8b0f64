import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Editor } from '../test/support/editor';
import { scratchFolder } from '../test/support/scratch';
import { median, ms } from './measure';
import { Site } from './site';

const IDLE_SECONDS = 20;

export async function editor(source: string) {
  const site = await Site.on(Site.clone(source));
  for (let count = 0; count < 10; count++) await site.completed();
  await site.stop();
  const trace = join(scratchFolder(), 'git-trace');
  const window = await Editor.start({ folder: site.repo.path, env: { GIT_TRACE: trace } });
  try {
    const activations = [];
    while (activations.length < 5) {
      await window.reload();
      await window.showTower();
      await window.row('M1').waitFor();
      await window.command('Developer: Show Running Extensions');
      const entry = window.page
        .locator('.runtime-extensions-editor .extension')
        .filter({ hasText: 'Tower & Scout' });
      activations.push(Number(/(\d+) ?ms/.exec(await entry.locator('.activation-time').innerText())[1]));
      await window.command('View: Close All Editors');
    }
    const started = () => readFileSync(trace, 'utf8').match(/trace: built-in/g).length;
    await sleep(5000);
    const before = started();
    await sleep(IDLE_SECONDS * 1000);
    const idle = started() - before;
    return [
      {
        what: 'activation, as Running Extensions reports it',
        measured: ms(median(activations)),
        target: 'under 100 ms',
        met: median(activations) < 100,
      },
      {
        what: `git processes in ${IDLE_SECONDS} idle seconds, with the tree in view`,
        measured: String(idle),
        target: 'none',
        met: idle === 0,
      },
    ];
  } finally {
    await window.stop();
  }
}
