import assert from 'node:assert/strict';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { CodedError } from '../../src/platform/errors';
import { EDITOR, TERMINAL, TOWER } from '../../src/tower/model/callers';
import { withCurrentConfig } from '../../src/tower/runtime/context';
import { interceptGit } from '../support/git-shim';
import { createRepository, Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

const FILE = '.tower/config.json';
const saying = (settings: object) => ({ [FILE]: JSON.stringify(settings) });
const REVIEWED = saying({ 'review.requireReview': true });

async function trust(fixture: TowerFixture, commit?: string) {
  await fixture.must('trust', { commit, digest: (await fixture.must('trust', { commit })).digest });
}

function approve(fixture: TowerFixture, missionId: string) {
  return fixture.must('review', { missionId, status: 'clean', merge: 'merge' }, EDITOR);
}

async function needsReview({ tower }: TowerFixture) {
  return (await tower.config())['review.requireReview'];
}

describe('the committed configuration', () => {
  it('comes from the tip of the base, wherever the checkout or the caller stands', async () => {
    const fixture = await TowerFixture.create({ ...REVIEWED, '.tower/about.md': '' });
    const { repo } = fixture;
    repo.write({ [FILE]: REVIEWED[FILE].replace('":true', '":0   ') });
    assert.equal(await needsReview(fixture), true);

    const { tree } = await fixture.start([FILE]);
    tree.commit(saying({}));
    repo.git('switch', '--create', 'other');
    repo.commit(saying({}));
    assert.equal(await needsReview(await TowerFixture.on(tree)), true);
    repo.git('branch', '--move', 'main', 'trunk');
    assert.equal(await needsReview(fixture), true);
  });

  it('is read in a bare repository', async () => {
    const bare = new Folder(join(scratchFolder(), 'bare.git'));
    createRepository(REVIEWED).git('clone', '--bare', '.', bare.path);
    bare.git('worktree', 'add', '../main', 'main');
    bare.git('worktree', 'add', '../other');
    const other = new Folder(join(bare.path, '../other'));
    other.write(saying({}));
    assert.equal(await needsReview(await TowerFixture.on(other)), true);
  });

  it('starts no git until the base moves, also where its ref is packed', async () => {
    const fixture = await TowerFixture.create(REVIEWED);
    await fixture.must('init');
    for (const isRequired of [true, false]) {
      fixture.repo.commit({ ...saying({ 'review.requireReview': isRequired }), a: String(isRequired) });
      for (const command of ['status', 'pack-refs --all']) {
        fixture.repo.git(...command.split(' '));
        assert.equal(await needsReview(fixture), isRequired);
        assert.equal(await interceptGit('-c', 'false', () => needsReview(fixture)), isRequired);
      }
    }
  });

  it('gates a mission with a base of its own, and only a person moves to a base with other settings', async () => {
    const fixture = await TowerFixture.create();
    fixture.repo.git('branch', 'lax');
    fixture.repo.commit(REVIEWED);
    await failsWith(fixture.call('init', { base: 'lax' }, TOWER), 'not-authorized', /A person has to/);
    const { id } = await fixture.completed({ a: 'a' }, ['a'], { base: 'lax' });
    assert.ok((await fixture.gates(id)).includes('no-review'));

    fixture.repo.git('switch', 'lax');
    fixture.repo.git('branch', '--delete', '--force', 'main');
    await failsWith(fixture.call('merge', { missionId: id }), 'repo-invalid', /main does not exist/);
    await fixture.abandon(id);
    await fixture.must('init', { base: 'lax', reanchor: true });
  });

  it('reads a file as people save it', async () => {
    const fixture = await TowerFixture.create();
    const text = '// Ours\r\n{"review": {"requireReview": true,},}\r\n';
    for (const [content, expected] of [
      [`\ufeff${text}`, true],
      ['', false],
      [Buffer.from(`\ufeff${text}`, 'utf16le'), true],
      ['// Nothing yet\n', false],
    ] as const) {
      fixture.repo.commit({ [FILE]: content });
      assert.equal(await needsReview(fixture), expected);
    }
  });

  it('refuses a file that it cannot use, until a correction is committed', async () => {
    const fixture = await TowerFixture.create({ 'real/config.json': '{}', '.tower/notes': '' });
    const { repo } = fixture;
    const flaws: [() => void, RegExp][] = [
      [() => repo.write({ [FILE]: '{\n"checks": ' }), /line 2: not valid JSON/],
      [() => repo.write(saying({ 'merge.via': 'newer' })), /merge\.via.*update Tower/s],
      [() => repo.write({ [FILE]: `{}${' '.repeat(65_535)}` }), /limit of 64 KiB/],
      [() => repo.write({ [`${FILE}/a`]: '' }), /must be a plain file/],
      [() => symlinkSync('../real/config.json', join(repo.path, FILE)), /must be a plain file/],
      [
        () => (
          rmSync(join(repo.path, '.tower'), { recursive: true }),
          symlinkSync('real', join(repo.path, '.tower'))
        ),
        /not a plain folder/,
      ],
    ];
    for (const [spoil, message] of flaws) {
      rmSync(join(repo.path, FILE), { recursive: true, force: true });
      spoil();
      repo.commit({});
      await failsWith(fixture.call('init'), 'config-invalid', message);
    }
    assert.match((await fixture.must('config')).warnings![0], /not a plain folder/);
    assert.equal((await fixture.must('doctor')).problems[0].code, 'config-invalid');
    await failsWith(
      fixture.call('config', { key: 'checks.batch', value: true, shared: true }),
      'config-invalid',
    );
    assert.equal(repo.read('real/config.json'), '{}');
    rmSync(join(repo.path, '.tower'));
    repo.commit(REVIEWED);
    await fixture.must('init');
  });

  it('goes on without an unknown key only once a person has said so', async () => {
    const fixture = await TowerFixture.create(saying({ review: { requireReview: true, quorum: 2 } }));
    const id = await fixture.plan(['a']);
    await failsWith(fixture.spawn(id), 'config-invalid', /unknown key "review\.quorum".*update Tower/s);
    await trust(fixture);
    await fixture.spawn(id);
    assert.equal(await needsReview(fixture), true);
  });
});

describe('trust in the committed configuration', () => {
  it('lets work be read and saved while it is awaited, and nothing be run or merged', async () => {
    const fixture = await TowerFixture.create();
    const job = await fixture.start(['a']);
    const missionId = job.id;
    fixture.repo.commit(saying({ 'checks.commands': ['exit 3'] }));
    job.tree.write({ a: 'a' });
    await fixture.must('send', { to: job.worker.name, subject: 'Hi', body: 'Hi' });
    await fixture.must('commit', { message: 'Work' }, job.worker);
    await fixture.complete(job);
    await fixture.must('diff', { missionId });
    assert.ok((await fixture.gates(missionId)).includes('config-untrusted'));
    const [problem] = (await fixture.must('doctor')).problems;
    assert.deepEqual([problem.code, problem.actions[0].operation], ['config-untrusted', 'trust']);
    for (const name of ['check', 'merge', 'land', 'push', 'rebase', 'teardown', 'run', 'undo']) {
      const args = ['land', 'teardown', 'run'].includes(name) ? {} : { missionId };
      await failsWith(fixture.callUntyped(name, args), 'config-untrusted', /checks\.commands/);
    }
    await trust(fixture);
    assert.ok(codesOf(await fixture.call('check', { missionId })).includes('checks-failed'));
  });

  it('is given only by a person, for what was shown, and outlasts changes that need none', async () => {
    const fixture = await TowerFixture.create(saying({ 'worktrees.setup': ['one'] }));
    const { digest } = await fixture.must('trust');
    for (const role of ['tower', 'planner', 'worker', 'reviewer'] as const) {
      await failsWith(fixture.call('trust', { digest }, { role, name: role }), 'not-authorized');
    }
    fixture.repo.commit(saying({ 'worktrees.setup': ['two'] }));
    await failsWith(fixture.call('trust', { digest }), 'config-untrusted', /not those that were shown/);
    assert.deepEqual((await fixture.tower.config())['worktrees.setup'], []);

    await trust(fixture);
    fixture.repo.commit({ [FILE]: '// Why\n{"worktrees": {"setup": ["two"]}, "merge.via": "pull-request"}' });
    const config = await fixture.tower.config();
    assert.deepEqual(
      [config.untrusted, config['worktrees.setup'], config['merge.via']],
      [undefined, ['two'], 'pull-request'],
    );
  });

  it('can be given for a commit that the base does not have yet', async () => {
    const fixture = await TowerFixture.create();
    await fixture.must('init');
    const context = await fixture.tower['contextFor'](TERMINAL);
    fixture.repo.git('switch', '--detach');
    const commit = fixture.repo.commit(saying({ 'checks.commands': ['newer'] }));
    await assert.rejects(withCurrentConfig(context, commit), ({ code, actions }: CodedError) => {
      assert.deepEqual(
        [code, actions],
        ['config-untrusted', [{ operation: 'trust', arguments: { commit } }]],
      );
      return true;
    });
    await trust(fixture, commit);
    assert.deepEqual((await withCurrentConfig(context, commit)).config['checks.commands'], ['newer']);
    assert.deepEqual((await withCurrentConfig(context)).config['checks.commands'], []);
  });

  it('is needed before the next mission lands, once a landing has brought new commands', async () => {
    // With checks, missions are built in chains.
    const fixture = await TowerFixture.create(saying({ 'checks.commands': ['true'] }));
    await trust(fixture);
    const first = await fixture.completed(saying({ 'checks.commands': ['exit 3'] }));
    await fixture.completed({ a: 'a' });
    await approve(fixture, first.id);
    assert.match(JSON.stringify(await fixture.call('land')), /config-untrusted/);
    assert.deepEqual([fixture.repo.read(FILE).includes('exit 3'), fixture.repo.has('a')], [true, false]);
  });

  it('ends a run whose landing brings a set-up, before a dependant starts without it', async () => {
    const fixture = await TowerFixture.create();
    const first = await fixture.completed(saying({ 'worktrees.setup': ['true'] }));
    const second = await fixture.plan(['a'], { deps: [first.id] });
    fixture.configure({ 'spawn.runtime': 'manual' });
    await approve(fixture, first.id);
    assert.match(JSON.stringify(await fixture.call('run')), /config-untrusted/);
    assert.deepEqual([fixture.repo.has(FILE), (await fixture.mission(second)).status], [true, 'planned']);
  });
});

describe('a mission that changes .tower/', () => {
  it('needs a person to approve its tip, however it changes the folder', async () => {
    const fixture = await TowerFixture.create({ ...saying({}), '.tower/notes': 'Notes' });
    const job = await fixture.start(['**', '.*/**']);
    const start = job.tree.head();
    for (const [change, isHeld] of [
      [() => job.tree.write({ '.towers/a': '', 'src/.tower/a': '' }), false],
      [() => job.tree.write({ '.TOWER/a': '' }), true],
      [() => job.tree.git('mv', '.tower/notes', 'notes'), true],
      [() => job.tree.git('rm', FILE), true],
    ] as const) {
      job.tree.git('reset', '--hard', start);
      change();
      job.tree.commit({});
      assert.equal((await fixture.gates(job.id)).includes('config-unapproved'), isHeld, String(change));
    }
    await fixture.complete(job);
    await fixture.review(job.id);
    assert.deepEqual(codesOf(await fixture.call('merge', { missionId: job.id })), ['config-unapproved']);
    fixture.repo.git('remote', 'add', 'origin', createRepository().path);
    assert.deepEqual(codesOf(await fixture.call('push', { missionId: job.id })), ['config-unapproved']);
    await approve(fixture, job.id);
    await fixture.must('merge', { missionId: job.id });
    await failsWith(fixture.call('undo', { missionId: job.id }, TOWER), 'not-authorized', /\.tower/);
  });

  it('is held too where it edits a file that the base has since moved into the folder', async () => {
    const lines = '// One\n// Two\n// Three\n';
    const fixture = await TowerFixture.create({ draft: `${lines}{}`, '.tower/notes': '' });
    const { id } = await fixture.completed({ draft: `${lines}{"merge.strategy": "squash"}` }, [
      'draft',
      FILE,
    ]);
    fixture.repo.git('mv', 'draft', FILE);
    const tip = fixture.repo.commit({});
    assert.match(JSON.stringify(await fixture.call('land', { missionIds: [id] })), /config-unapproved/);
    assert.equal(fixture.repo.head(), tip);
  });
});
