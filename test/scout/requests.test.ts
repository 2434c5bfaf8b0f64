import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, parse } from 'node:path';
import { CORPUS } from '../../src/scout/classifier/corpus';
import { PROBLEMS } from '../../src/scout/messages';
import { scratchFolder } from '../support/scratch';
import { Harness, OLD, pick } from './harness';

describe('bad input', () => {
  it('names every wrong setting and starts nothing', async () => {
    const h = await Harness.create();
    const fields = async (config) =>
      (await h.refused('start', { config })).problems.map(({ field }) => field).join();
    assert.equal(
      await fields({ prompt: ' ', concurrency: 7, maxTps: '9', odd: 1 }),
      'concurrency,prompt,maxTps,odd',
    );
    assert.equal(await fields({ discardBelow: 0.7 }), 'keepAbove');
    assert.equal(await fields({ model: 'none' }), 'model');
    assert.equal(await fields({ provider: 'none' }), 'provider');
    assert.equal(await fields({ reasoningEffort: 'none' }), 'reasoningEffort');
    h.settings.maxProbes = 0;
    assert.equal(await fields({}), 'maxProbes');
    assert.deepEqual([h.runtime.count('open'), readdirSync(h.settings.folder)], [0, []]);
  });

  it('refuses a folder that is not its own, also through a link', async () => {
    const h = await Harness.create();
    const links = scratchFolder('links');
    const linkTo = (target: string, name: string) => {
      symlinkSync(target, join(links, name), 'junction');
      return join(links, name);
    };
    writeFileSync(join(links, 'file'), '');
    const cases = [
      ['probes', PROBLEMS.folderRelative],
      [parse(links).root, PROBLEMS.folderTooWide],
      ['~', PROBLEMS.folderTooWide],
      [`${homedir()}/x/..`, PROBLEMS.folderTooWide],
      [linkTo(h.workspace, 'workspace'), PROBLEMS.folderIsWorkspace],
      [dirname(h.runtime.home), PROBLEMS.folderNearDsh],
      [join(linkTo(h.runtime.home, 'dsh'), 'not', 'yet'), PROBLEMS.folderNearDsh],
      [linkTo(join(h.runtime.home, 'later'), 'dangling'), PROBLEMS.folderNearDsh],
      [join(links, 'file', 'below'), PROBLEMS.folderUnusable],
      [join(links, 'a\0b'), PROBLEMS.folderUnusable],
    ];
    for (const [folder, message] of cases) {
      // Self-check applies the same rules as Start, and writes nothing should one of them fail.
      const { problems } = await h.refused('self-check', { config: { folder } });
      assert.deepEqual(problems, [{ field: 'folder', message }], folder);
    }
    assert.equal((await h.refused('start', { config: { folder: h.workspace } })).code, 'config-invalid');
  });

  it('deletes nothing while the settings name no usable folder', async () => {
    const h = await Harness.create({ folder: 'relative' });
    assert.match((await h.refused('delete-all')).error, /scout\.folder/);
  });

  it('answers a malformed action with the reason and the state', async () => {
    const h = await Harness.create();
    const claim = { action: 'hold', id: 'a', lease: 'a', mode: 'claim' };
    for (const action of [null, [], {}, { action: 'x' }, { action: 'clear', id: 1 }, claim]) {
      const reply = await h.scout.dispatch(action);
      assert.ok('error' in reply && reply.code === 'invalid-argument' && reply.state.launched === 0);
    }
  });
});

describe('self-check', () => {
  it('names the samples that an unreachable threshold would miss', async () => {
    const h = await Harness.create();
    const { selfCheck } = await h.act('self-check', { config: { keepAbove: 0.99 } });
    const missed = selfCheck.results.filter(({ agreed }) => !agreed).map(({ name }) => name);
    assert.deepEqual(missed, [
      'rollout: first person throughout',
      'rollout: even paragraphs',
      'rollout: one stray "we"',
    ]);
    assert.deepEqual(pick(selfCheck, 'total', 'agreed'), [CORPUS.length, CORPUS.length - 3]);
    assert.equal(selfCheck.rolloutKept, selfCheck.rolloutTotal - 3);
    assert.deepEqual(h.runtime.calls, []);
  });

  it('adds what the user labelled, also after its card is gone', async () => {
    const h = await Harness.running();
    await h.finish(h.id, OLD);
    await h.act('label', { id: h.id, label: 'old' });
    await h.act('label', { id: h.id, label: 'rollout' });
    await h.act('clear');
    const { results } = (await h.act('self-check')).selfCheck;
    assert.deepEqual(
      results.slice(CORPUS.length).map((result) => pick(result, 'name', 'id', 'source', 'label', 'agreed')),
      [[OLD.trim(), h.id, 'user', 'rollout', false]],
    );
  });

  it("uses the folder's profile, as probes do, and names a flaw in it", async () => {
    const h = await Harness.create({ folder: join(scratchFolder(), 'new') });
    assert.equal(existsSync(h.settings.folder), false);
    mkdirSync(h.settings.folder);
    const path = await h.scout.editableProfile();
    assert.equal((await h.act('self-check')).selfCheck.agreed, CORPUS.length);
    const profile = { decisiveOld: [], decisiveNew: ['let me'], positive: [], negative: [] };
    writeFileSync(path, JSON.stringify({ ...profile, positive: [{ phrase: 'a', where: 'end' }] }));
    assert.match(
      (await h.refused('start')).error,
      /rollout-profile\.json.*entry 1 of "positive", "where" must be/,
    );
    writeFileSync(path, Buffer.from(`\ufeff// mine\r\n${JSON.stringify(profile)}`, 'utf16le'));
    assert.equal((await h.act('self-check')).selfCheck.results[0].verdict, 'rollout');
    await h.act('start');
    const [id] = await h.streaming();
    await h.finish(id, OLD);
    assert.equal(h.card(id).status, 'kept');
  });
});

describe('the tools for agents', () => {
  it('exist only while the user allows them, and cannot raise a limit', async () => {
    const h = await Harness.create();
    assert.deepEqual(h.scout.tools(), []);
    assert.match((await h.scout.callTool('scout_start', {})).text, /^\[tower:not-authorized\]/);
    h.settings.allowAgentControl = true;
    assert.equal(h.scout.tools().length, 6);
    const raised = await h.scout.callTool('scout_start', { config: { maxProbes: 999 } });
    assert.match(raised.text, /^\[tower:invalid-argument\]/);
    const { launched, attempts } = JSON.parse((await h.scout.callTool('scout_start', {})).text);
    assert.equal(launched, 1);
    await h.scout.callTool('scout_keep', { id: attempts[0].id });
    assert.deepEqual(h.manifest.protected, [attempts[0].id]);
    assert.match((await h.scout.callTool('scout_resume', {})).text, /^\[tower:invalid-transition\]/);
  });
});
