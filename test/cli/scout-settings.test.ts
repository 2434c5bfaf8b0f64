import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { wholeNumber } from '../../src/cli/operation-command';
import { assertAgentMay } from '../../src/cli/scout/access';
import { hasRunEnded, RunReport } from '../../src/cli/scout/follow';
import type { Plan } from '../../src/cli/scout/plan';
import { resultOf } from '../../src/cli/scout/result';
import { readSettings, userFiles } from '../../src/cli/scout/settings-file';
import { NOTICES } from '../../src/scout/messages';
import type { ScoutState } from '../../src/scout/wire';
import { scratchFolder } from '../support/scratch';

function saved(content: string | Buffer) {
  const file = join(scratchFolder(), 'settings.json');
  writeFileSync(file, content);
  return file;
}

describe("Scout's settings file", () => {
  it("is in the platform's configuration folder", () => {
    const [home, other] = [resolve('/home'), resolve('/other')];
    for (const [platform, env, folder] of [
      ['linux', {}, join(home, '.config')],
      ['linux', { XDG_CONFIG_HOME: other }, other],
      ['linux', { XDG_CONFIG_HOME: '.' }, join(home, '.config')],
      ['darwin', { XDG_CONFIG_HOME: other }, join(home, 'Library/Application Support')],
      ['win32', { APPDATA: other }, other],
      ['win32', {}, join(home, 'AppData/Roaming')],
    ] as const) {
      const files = ['tower-scout/settings.json', 'Code/User/settings.json'].map((file) =>
        join(folder, file),
      );
      assert.deepEqual(userFiles(platform, env, home), files);
    }
  });

  it('is the named one, or else the first that exists, and none is merged into it', async () => {
    const [named, own, editors] = ['maxProbes', 'maxTokens', 'concurrency'].map((key) =>
      saved(`{"scout.${key}": 1}`),
    );
    const missing = `${own}.gone`;
    assert.deepEqual(await readSettings(named, [own, editors]), { file: named, values: { maxProbes: 1 } });
    assert.deepEqual(await readSettings(undefined, [own, editors]), { file: own, values: { maxTokens: 1 } });
    assert.equal((await readSettings(undefined, [missing, editors])).file, editors);
    assert.deepEqual(await readSettings(undefined, [missing]), { file: null, values: {} });
    await assert.rejects(readSettings(missing, [own]), /does not exist/);
    await assert.rejects(readSettings(scratchFolder(), [own]), /is not a file/);
    await assert.rejects(readSettings(undefined, [saved('{'), editors]), /not valid JSON/);
  });

  it('is read as the editor reads it, however it was saved', async () => {
    const plain = '{\n"scout.maxProbes": 20\n}\n';
    for (const content of [
      `\uFEFF${plain.replaceAll('\n', '\r\n')}`,
      Buffer.from(`\uFEFF${plain}`, 'utf16le'),
      '// Mine\n{"scout": {"maxProbes": 20 /* few */,},}',
      '{"a.b": 1, "a.b": 2, "[go]": {"x": 1, "x": 2}, "scouting.on": 1, "scout.maxProbes": 20}',
      '{"scout.maxProbes": 99, "scout.maxProbes": 20}',
    ]) {
      assert.deepEqual((await readSettings(saved(content))).values, { maxProbes: 20 }, String(content));
    }
    for (const content of ['', '// Nothing yet\n']) {
      assert.deepEqual((await readSettings(saved(content))).values, {});
    }
  });

  it('is refused with its name and the cause', async () => {
    for (const [content, cause] of [
      ['{\n"scout.maxProbes": 20\n"a": 1}', /line 3, column 1: not valid JSON/],
      ['{"scout.maxProbs": 20}', /"scout.maxProbs"; the nearest is "scout.maxProbes"/],
      ['{"scout": {"foldr": "/x"}}', /the nearest is "scout.folder"/],
      ['{"Scout.maxProbes": 20}', /the nearest is "scout.maxProbes"/],
      ['{"maxProbes": 20}', /the nearest is "scout.maxProbes"/],
      ['{"scout.folder": 5}', /scout.folder: Enter a full path/],
      ['{"scout": 20}', /must be an object/],
      ['null', /must hold an object/],
    ] as const) {
      const file = saved(content);
      const { code, message } = await readSettings(file).then(
        () => assert.fail(content),
        (error) => error,
      );
      assert.ok(code === 'config-invalid' && message.startsWith(file), message);
      assert.match(message, cause);
    }
  });
});

describe("Scout's commands", () => {
  it('take numbers with thousands separators, and none that could be a fraction', () => {
    for (const text of ['1000000', '1,000,000', '1_000_000', '1 000 000']) {
      assert.equal(wholeNumber(text), 1e6);
    }
    for (const text of ['', '1,5', '0,500', '10.000', '1,000_000', '1,0000', '-1']) {
      assert.throws(() => wholeNumber(text), /whole number/, text);
    }
  });

  it("let an agent spend only with the user's leave and settings, and never sweep", () => {
    const settings = (allowAgentControl: boolean) => ({ file: null, values: { allowAgentControl } });
    assertAgentMay('spend', '', {}, settings(true));
    assertAgentMay('spend', '', { dryRun: true, maxProbes: 99 }, settings(false));
    assert.throws(() => assertAgentMay('spend', '', {}, settings(false)), /scout.allowAgentControl/);
    assert.throws(
      () => assertAgentMay('spend', '', { maxProbes: 99 }, settings(true)),
      /without --max-probes/,
    );
    assert.throws(() => assertAgentMay('delete', '', {}, settings(true)), /Only a person/);
  });

  it('wait for a live catch at a pause, and for a fade', () => {
    const paused = { running: false, pausedBy: 'match', active: 0, pending: 0 };
    const ended = [{}, { active: 1 }, { pending: 1 }].map((more) =>
      hasRunEnded({ ...paused, ...more } as ScoutState),
    );
    assert.deepEqual(ended, [true, false, false]);
  });

  it('fail for the breaker, a run with nothing to judge or a short recording, and not for a cap', () => {
    const failure = { attempts: [{ status: 'error', error: 'Out of credit.' }] };
    for (const [facts, endedBy, codes] of [
      [{ pausedBy: 'cap', failed: 2, ...failure }, 'cap', []],
      [{ pausedBy: 'cap', failed: 9, ...failure }, 'cap', ['probes-failed']],
      [{ pausedBy: 'failures', failed: 3, lastError: 'Out of credit.' }, 'failures', ['probes-failed']],
      [{ lastError: NOTICES.tokenLimit }, 'token-limit', []],
      [{ lastError: NOTICES.tokenLimit, purpose: 'baseline' }, 'token-limit', ['baseline-short']],
    ] as const) {
      const state = {
        launched: 9,
        failed: 0,
        empty: 0,
        lastError: null,
        attempts: [],
        ...facts,
      } as ScoutState;
      const result = resultOf({
        state,
        plan: {} as Plan,
        kept: [],
        baseline: null,
        orphans: 0,
        wasStopped: false,
      });
      assert.deepEqual(
        [result.endedBy, result.blockers.map(({ code }) => code), result.ok],
        [endedBy, codes, codes.length === 0],
      );
    }
  });

  it('tell of each retry and each half minute of silence once', () => {
    const told: string[] = [];
    const report = new RunReport({ isLive: false, show: () => undefined, warn: (line) => told.push(line) });
    const attempts = [
      { id: 'a', number: 7, live: true, silentSince: 0, retries: 1, retrying: 'Rate\nlimit.' },
    ];
    for (const now of [0, 29_000, 30_000, 31_000, 60_000]) report.show({ now, attempts } as ScoutState);
    assert.deepEqual(told, [
      'Probe 7 is asking again (retry 1): Rate limit.',
      'Probe 7 has heard nothing for 30 seconds.',
      'Probe 7 has heard nothing for 60 seconds.',
    ]);
  });
});
