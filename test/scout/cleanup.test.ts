import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { scratchFolder } from '../support/scratch';
import { Harness, NEW, OLD, PuppetRuntime, until } from './harness';

const logs = (h: Harness) => [...h.runtime.logs.keys()];

/** Three ended probes: a catch, and two that were discarded. */
async function afterRun(settings = {}) {
  const h = await Harness.running({ concurrency: 3, maxProbes: 3, ...settings });
  for (const id of h.ids) await h.finish(id, id === h.id ? NEW : OLD);
  await h.clock.advance(3450);
  await until('the Keep', () => h.manifest.protected.length);
  return h;
}

describe('keeping and deleting', () => {
  for (const action of ['clear', 'delete-all', 'reap', 'pause', 'force-stop']) {
    it(`keeps every kind of Keep against ${action} and automatic deletion`, async () => {
      const h = await Harness.running({ concurrency: 4, maxProbes: 4, autoDelete: true });
      const [caught, pinned, renamed, loose] = h.ids;
      for (const id of h.ids) await h.finish(id, id === caught ? NEW : OLD);
      // Neither Keep has reached the disk when the action comes.
      const keeps = [h.act('protect', { id: pinned }), h.act('rename', { id: renamed, title: 'Mine' })];
      await Promise.all([h.act(action), ...keeps]);
      await h.clock.advance(3450);
      await until('the loose probe to go', () => !h.card(loose));
      await h.act('clear');
      await h.scout.dispose();
      await (await h.anotherWindow()).act(action);
      assert.deepEqual(logs(h), [caught, pinned, renamed]);
      assert.equal(h.runtime.logs.get(renamed).title, 'Mine');
    });
  }

  it('honours a Keep that comes during a Clear, and refuses one that comes too late', async () => {
    const h = await afterRun();
    const proceed = h.runtime.stall('delete');
    const clearing = h.act('clear');
    await until('the first deletion', () => h.runtime.count('delete'));
    assert.deepEqual(h.manifest.deleting, h.ids.slice(1));
    assert.match((await h.refused('protect', { id: h.ids[1] })).error, /being deleted/);
    await h.act('protect', { id: h.ids[2] });
    proceed();
    await clearing;
    const kept = [h.id, h.ids[2]];
    assert.deepEqual(
      [logs(h), h.manifest],
      [kept, { version: 3, owned: kept, protected: kept, deleting: [] }],
    );
  });

  it('unlinks no log before its conversation is closed', async () => {
    const h = await Harness.running({ autoDelete: true });
    const proceed = h.runtime.stall('close');
    h.think(h.id, OLD);
    await h.clock.advance(60_000);
    await h.act('delete-all');
    assert.deepEqual([h.card(h.id).status, h.runtime.count('delete')], ['discarded', 0]);
    proceed();
    await until('the deletion', () => logs(h).length === 0);
  });

  it('keeps the card of a failed deletion, for a retry', async () => {
    const h = await afterRun();
    h.runtime.broken.add('delete');
    await h.refused('clear');
    assert.deepEqual([h.card(h.ids[1]).error, h.manifest.owned], ['delete is broken', h.ids]);
    h.runtime.broken.clear();
    await h.act('clear');
    assert.deepEqual([logs(h), h.state.attempts.length], [[h.id], 1]);
  });

  it('says so where DSH cannot delete', async () => {
    const runtime = Object.assign(new PuppetRuntime(), { canDelete: false });
    const h = await Harness.create({ autoDelete: true }, runtime);
    assert.equal((await h.act('refresh')).catalog.canDelete, false);
    assert.equal((await h.refused('start')).problems[0].field, 'autoDelete');
    await h.act('start', { config: { autoDelete: false } });
    await h.finish((await h.streaming())[0], OLD);
    assert.match((await h.refused('clear')).error, /cannot delete/);
    assert.match((await (await h.anotherWindow()).refused('reap')).error, /cannot delete/);
    assert.equal(runtime.count('delete'), 0);
  });

  it("brings catches back after a restart, and sweeps orphans but not the user's own chat", async () => {
    const before = await afterRun();
    before.runtime.logs.set('mine', { cwd: before.settings.folder });
    await before.scout.dispose();
    const h = await before.anotherWindow();
    assert.deepEqual(h.state.attempts, [before.card(before.id)]);
    await until('the count', () => h.state.orphans === 2);
    assert.equal((await h.act('reap')).orphans, 0);
    assert.deepEqual(logs(h), [before.id, 'mine']);
  });

  it('counts orphans at most every 10 s, and never makes a request wait for it', async () => {
    const before = await afterRun();
    await before.scout.dispose();
    const h = await before.anotherWindow();
    const proceed = h.runtime.stall('list');
    await until('the count to begin', () => h.state.orphans === 0 && h.runtime.count('list'));
    await h.act('pause');
    proceed();
    await until('the count', () => h.state.orphans);
    await h.clock.advance(9999);
    await h.act('refresh');
    await h.act('refresh');
    assert.equal(h.runtime.count('list'), 1);
    await h.clock.advance(1);
    await until('the next count', () => h.state.orphans && h.runtime.count('list') === 2);
  });

  it('lets one window at a time run or delete in a folder', async () => {
    const first = await Harness.running();
    const second = await first.anotherWindow();
    assert.equal(second.state.busyElsewhere, true);
    for (const action of ['start', 'reap', 'delete-all']) {
      assert.equal((await second.refused(action)).code, 'workspace-busy');
    }
    await first.finish(first.id, OLD);
    await first.act('protect', { id: first.id });
    await second.clock.advance(1000);
    await until("the other window's Keep", () => !second.state.busyElsewhere && second.card(first.id));
    await second.act('delete-all');
    assert.deepEqual(logs(first), [first.id]);
    assert.equal((await second.act('start')).launched, 1);
  });

  it('asks before it deletes a probe that was once kept, with or without its card', async () => {
    const h = await Harness.running({ autoDelete: true });
    await h.act('protect', { id: h.id });
    await h.finish(h.id, OLD);
    await h.act('unprotect', { id: h.id });
    await h.clock.advance(60_000);
    const asked = async (window: Harness, action: string, answer = false) => {
      let count;
      await window.scout.dispatch({ action }, async ({ formerlyKept }) => ((count = formerlyKept), answer));
      return count;
    };
    assert.deepEqual(
      [await asked(h, 'clear'), await asked(h, 'delete-all'), await asked(h, 'reap')],
      [1, 1, 0],
    );
    await h.scout.dispose();
    const next = await h.anotherWindow();
    assert.deepEqual([await asked(next, 'clear'), await asked(next, 'reap'), logs(h)], [0, 1, [h.id]]);
    await asked(next, 'reap', true);
    assert.deepEqual([logs(h), h.manifest.formerlyKept], [[], undefined]);
  });

  it('deletes no probe by itself while that is being read', async () => {
    const h = await Harness.running({ autoDelete: true });
    h.think(h.id, OLD);
    await h.claim(h.id);
    await h.act('pause');
    await h.clock.advance(10_000);
    await h.act('reap');
    assert.deepEqual([h.card(h.id).status, logs(h)], ['discarded', [h.id]]);
    await h.act('release', { id: h.id, lease: 'a' });
    await until('the deletion', () => logs(h).length === 0);
  });

  it('deletes all in the folder that it is given, and nothing in the saved one', async () => {
    const h = await afterRun();
    const folder = scratchFolder('other');
    const other = await Harness.create({ folder }, h.runtime, h.clock);
    await other.act('start');
    await other.answerAll((id) => other.finish(id, OLD));
    await other.scout.dispose();
    await h.act('delete-all', { folder });
    assert.deepEqual(logs(h), h.ids);
    assert.equal((await h.refused('delete-all', { folder: 'relative' })).problems[0].field, 'folder');
  });

  it('honours a Keep that another window made', async () => {
    const first = await afterRun();
    await first.act('protect', { id: first.id });
    const second = await first.anotherWindow();
    await second.act('unprotect', { id: first.id });
    await first.act('protect', { id: first.id });
    await second.act('clear');
    assert.deepEqual([logs(first), second.card(first.id).protected], [first.ids, true]);
  });

  it('honours a Keep that another window makes during a sweep', async () => {
    const first = await afterRun();
    const [, late] = first.ids;
    const second = await first.anotherWindow();
    await until('the count', () => second.state.orphans);
    const proceed = first.runtime.stall('list');
    const asked = first.runtime.count('list');
    const sweep = second.act('reap');
    await until('the listing', () => first.runtime.count('list') > asked);
    await first.act('protect', { id: late });
    await second.act('refresh');
    proceed();
    await sweep;
    const kept = [first.id, late];
    assert.deepEqual([logs(first), first.manifest.owned, first.manifest.protected], [kept, kept, kept]);
  });

  it('stays with the folder that start named until the setting changes', async () => {
    const h = await Harness.create();
    const { folder } = await h.act('start', { config: { folder: scratchFolder('named') } });
    await h.finish((await h.streaming())[0]);
    assert.equal((await h.act('refresh')).folder, folder);
    h.settings.folder = scratchFolder('chosen');
    assert.equal((await h.act('refresh')).folder, realpathSync(h.settings.folder));
  });

  it('needs no DSH where there is nothing to delete', async () => {
    const h = await Harness.create();
    for (const action of ['clear', 'reap', 'delete-all']) await h.act(action);
    assert.deepEqual(h.runtime.calls, []);
  });

  it('takes over the locks of a window that died', async () => {
    const h = await Harness.create();
    const holder = { pid: spawnSync(process.execPath, ['-e', '0']).pid, host: hostname(), token: 't' };
    for (const lock of ['.rollout-scout.lock', '.rollout-scout.run.lock']) {
      writeFileSync(join(h.settings.folder, lock), JSON.stringify(holder));
    }
    await h.act('start');
    await h.finish((await h.streaming())[0]);
    assert.deepEqual(readdirSync(h.settings.folder), ['.rollout-scout.json']);
  });

  for (const [what, text, code] of [
    ['cut short', '{"version": 3, "owned": [', 'state-corrupt'],
    ['empty', '', 'state-corrupt'],
    ['without its Keeps', '{"version": 3, "owned": [], "deleting": []}', 'state-corrupt'],
    ['with a path for an id', '{"version":3,"owned":["../x"],"protected":[],"deleting":[]}', 'state-corrupt'],
    ['from a newer release', '{"version": 4}', 'state-unsupported'],
  ]) {
    it(`never overwrites a manifest that is ${what}, and deletes nothing`, async () => {
      const h = await afterRun();
      writeFileSync(h.manifestPath, text);
      for (const action of ['clear', 'delete-all', 'reap', 'start']) {
        assert.equal((await h.refused(action)).code, code);
      }
      const { state } = await h.refused('protect', { id: h.ids[1] });
      assert.equal(state.attempts[1].protected, true);
      assert.match((await h.anotherWindow()).state.lastError, /\.rollout-scout\.json/);
      assert.deepEqual([readFileSync(h.manifestPath, 'utf8'), logs(h)], [text, h.ids]);
    });
  }

  it('opens a stored folder of format 3', async () => {
    const folder = scratchFolder('stored');
    cpSync(join(__dirname, '../fixtures/formats/scout-folder-v3'), folder, { recursive: true });
    const h = await Harness.create({ folder });
    for (const id of h.manifest.owned) h.runtime.logs.set(id, { cwd: folder });
    assert.deepEqual(
      h.state.attempts.map(({ number, status, preview }) => [number, status, preview]),
      [
        [7, 'kept', "I'll see."],
        [8, 'pinned', ''],
      ],
    );
    assert.equal((await h.act('self-check')).selfCheck.results.at(-1).reason, 'decisive');
    await h.act('reap');
    assert.deepEqual([logs(h), h.manifest.deleting], [['scout-caught', 'scout-bare'], []]);
  });

  it('deletes nothing kept, live or foreign, and never passes the cap, however events interleave', async () => {
    const onRun = fc.constantFrom('start', 'resume', 'pause', 'force-stop', 'clear', 'delete-all', 'reap');
    const onCard = fc.constantFrom('protect', 'unprotect', 'old', 'new', 'complete', 'fail', 'follow-up');
    const onWorld = fc.constantFrom('tick', 'tick', 'crash', 'stall open', 'stall close', 'stall delete');
    const step = fc.record({
      kind: fc.oneof(onRun, onCard, onCard, onWorld),
      card: fc.nat(5),
      window: fc.constantFrom(0, 0, 0, 1),
      settle: fc.boolean(),
    });
    let deletions = 0;
    const property = async (
      autoDelete: boolean,
      steps: (typeof step extends fc.Arbitrary<infer S> ? S : never)[],
    ) => {
      const first = await Harness.running({ concurrency: 3, maxProbes: 5, autoDelete });
      const windows = [first, await first.anotherWindow()];
      const { runtime, clock } = first;
      runtime.logs.set('foreign', { cwd: first.settings.folder });
      const faults: string[] = [];
      const acknowledged = new Set<string>();
      const lastWish = new Map<string, unknown>();
      const starts = new Set<unknown>();
      runtime.onStep = (name, id) => {
        if (name !== 'delete') return;
        deletions++;
        if (id === 'foreign') faults.push('deleted a foreign conversation');
        if (runtime.opened.has(id) || runtime.creating.has(id)) faults.push('deleted a live one');
        if (acknowledged.has(id)) faults.push('deleted a kept one');
      };
      const stalls = new Map<string, () => void>();
      const pending: Promise<unknown>[] = [];

      for (const next of steps) {
        const { kind } = next;
        const h = windows[next.window];
        const id = h.state.attempts.at(-1 - (next.card % h.state.attempts.length))?.id ?? 'none';
        const send = (fields = {}) => {
          pending.push(h.scout.dispatch({ action: kind, ...fields }));
          return pending.at(-1) as Promise<object>;
        };
        if (kind === 'protect' || kind === 'unprotect') {
          lastWish.set(id, next);
          if (kind === 'unprotect') acknowledged.delete(id);
          const reply = await send({ id });
          if (kind === 'protect' && !('error' in reply) && lastWish.get(id) === next) acknowledged.add(id);
        } else if (kind === 'old' || kind === 'new') h.think(id, kind === 'old' ? OLD : NEW);
        else if (kind === 'complete' || kind === 'fail') {
          await h.finish(id, '', kind === 'fail' ? 'error' : 'completed');
        } else if (kind === 'tick') await clock.advance(4000);
        else if (kind === 'crash') runtime.crash();
        else if (kind.startsWith('stall')) {
          stalls.get(kind)?.();
          if (!stalls.delete(kind)) stalls.set(kind, runtime.stall(kind.slice(6) as 'open'));
        } else {
          if (kind === 'start') starts.add(next);
          void send(kind === 'follow-up' ? { id, text: 'More' } : {});
        }
        if (next.settle) await new Promise((resolve) => setTimeout(resolve, 3));
        for (const { state } of windows) assert.ok(state.launched <= 5);
        assert.ok(windows.filter(({ state }) => state.active > 0 || state.running).length <= 1);
      }
      for (const proceed of stalls.values()) proceed();
      await Promise.all([...windows.map((h) => h.scout.dispose()), ...pending]);
      assert.deepEqual(faults, []);
      for (const id of ['foreign', ...acknowledged]) {
        assert.ok(runtime.logs.has(id) || !runtime.count('prompt', id));
      }
      const probes = new Set(runtime.calls.filter((call) => call.step === 'open').map((call) => call.id));
      assert.ok(probes.size <= 5 * (1 + starts.size));
    };
    const steps = fc.array(step, { minLength: 30, maxLength: 60 });
    await fc.assert(fc.asyncProperty(fc.boolean(), steps, property), {
      seed: 4,
      numRuns: 40,
      endOnFailure: true,
    });
    assert.ok(deletions > 40, `only ${deletions} deletions were tried`);
  });
});
