import { copyFileSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Editor } from '../test/support/editor';
import { scratchFolder } from '../test/support/scratch';
import { median, ms } from './measure';
import { BenchFixture } from './fixture';

const IDLE_SECONDS = 20;

function installProbe({ profile }: Editor) {
  const extensions = join(profile, 'extensions');
  const dist = join(
    extensions,
    readdirSync(extensions).find((name) => name.startsWith('tower-scout')),
    'dist',
  );
  renameSync(join(dist, 'extension.js'), join(dist, 'measured.js'));
  copyFileSync(join(__dirname, 'activation-probe.cjs'), join(dist, 'extension.js'));
}

async function reload(window: Editor, times: string) {
  writeFileSync(times, '');
  await window.reload();
  await window.row('M1').waitFor();
  await window.command('Developer: Show Running Extensions');
  const entry = window.page
    .locator('.runtime-extensions-editor .extension')
    .filter({ hasText: 'Tower & Scout' });
  const reported = Number(/(\d+) ?ms/.exec(await entry.locator('.activation-time').innerText())[1]);
  await window.command('View: Close All Editors');
  const load = { activation: 0, later: 0, reported };
  for (const [, what, time] of readFileSync(times, 'utf8').matchAll(/(\w+) (.+)/g)) {
    load[what] += Number(time);
  }
  return load;
}

export async function editor(source: string) {
  const fixture = await BenchFixture.on(BenchFixture.clone(source));
  for (let count = 0; count < 10; count++) await fixture.completed();
  await fixture.stop();
  const trace = join(scratchFolder(), 'git-trace');
  const times = join(scratchFolder(), 'times');
  const window = await Editor.start({
    folder: fixture.repo.path,
    env: { GIT_TRACE: trace, TOWER_BENCH_TIMES: times },
  });
  try {
    await window.showTower();
    await window.row('M1').waitFor();
    installProbe(window);
    const loads = [];
    while (loads.length < 7) loads.push(await reload(window, times));
    const usual = (key: string) => median(loads.map((load) => load[key]));
    const started = () => readFileSync(trace, 'utf8').match(/trace: built-in/g).length;
    await sleep(5000);
    const before = started();
    await sleep(IDLE_SECONDS * 1000);
    const idle = started() - before;
    return [
      {
        what: 'activation: loading the code and `activate`',
        measured: ms(usual('activation')),
        target: 'under 100 ms',
        met: usual('activation') < 100,
      },
      {
        what: 'code loaded afterwards, to host and draw 10 missions',
        measured: ms(usual('later')),
        target: '',
      },
      { what: 'activation as Running Extensions reports it', measured: ms(usual('reported')), target: '' },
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
