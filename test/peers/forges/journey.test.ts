import assert from 'node:assert/strict';
import { bash, call, say } from '../../../scripts/scripted-model';
import { CliProcess, serve, stopAll, tower } from '../../support/cli';
import { ScriptedDsh } from '../../support/dsh';
import { Folder } from '../../support/repository';
import { eventually } from '../../support/scratch';
import { type GitHubStandIn, startGitea, startGitHub, type TestForge } from './forges';
import { cloneOf, publishProject } from './journey-team';

const finish = (command: string, report: string) => [
  bash(command),
  call('tower_commit', { message: report }),
  call('tower_complete', { report }),
  say('Done.'),
];

/** From a plan to a squashed pull request and a dependant, through `tower` and a real DSH worker. */
async function journey(dsh: ScriptedDsh, forge: TestForge, whileOpen = async () => undefined) {
  const shared = { 'merge.via': 'pull-request', 'checks.commands': ['env && ! grep -q broken price.txt'] };
  publishProject(forge, { 'price.txt': '10\n', '.tower/config.json': JSON.stringify(shared) });
  const repo = cloneOf(forge);
  const says = async (args: string[], input?: string) => {
    const run = await tower(repo.path, args, { input });
    assert.equal(run.code, 0, `${run.stdout}${run.stderr}`);
    return run.stdout;
  };
  for (const [key, value] of Object.entries({ ...forge.config, 'forge.requestsPerMinute': '400' })) {
    await says(['config', 'set', key, value]);
  }
  await says(['config', 'trust', '--yes']);
  const missions = [
    { key: 'price', title: 'Raise the price', scope: ['price.txt'] },
    { title: 'Print the label', scope: ['label.txt'], deps: ['price'] },
  ];
  await says(['plan', '-'], JSON.stringify({ missions }));
  dsh.model.reset();
  dsh.model
    .when('# Mission M1', ...finish('env; echo broken > price.txt', 'First try'))
    .when('M1 did not land', ...finish('echo 11 > price.txt', 'Raise it to 11'))
    .when('price is odd', ...finish('echo 12 > price.txt', 'Raise it to 12'))
    .when('at price.txt:1:\nAdd the currency.', ...finish('echo 12 EUR > price.txt', 'Raise it to 12 EUR'))
    .when('# Mission M2', ...finish('cp price.txt label.txt', 'Print it'));

  const host = await serve(repo.path, { env: { ...dsh.env, ...forge.env } });
  const run = new CliProcess(repo.path, ['run', '--json']);
  const proposed = (title: string, body: string) =>
    eventually(`a pull request that says "${body}"`, async () => {
      assert.equal(run.code, null, `${run.stdout}${run.stderr}`);
      return (await forge.pullRequests()).find((each) => each.title === title && each.body === body);
    });
  const tipOf = (branch: string) => repo.git('rev-parse', branch);

  const { number, branch } = await proposed('Raise the price', 'Raise it to 11');
  // The stand-in's pages hold three, so what matters is on the second.
  for (const name of ['one', 'two', 'three']) await forge.setStatus(tipOf(branch), name, 'passed');
  await forge.setStatus(tipOf(branch), 'ci', 'failed', 'The price is odd.');
  await proposed('Raise the price', 'Raise it to 12');
  await whileOpen();
  await eventually(
    'the forge to show the fix',
    async () => (await proposed('Raise the price', 'Raise it to 12')).head === tipOf(branch),
  );
  const meddling = ['Give it away.', 'Free.', 'Gratis.'].map((text) => ({
    file: 'price.txt',
    line: 1,
    text,
  }));
  await forge.review(number, { by: 'outsider', state: 'commented', comments: meddling });
  const comments = [{ file: 'price.txt', line: 1, text: 'Add the currency.' }];
  await forge.review(number, { by: 'writer', state: 'commented', comments });
  await proposed('Raise the price', 'Raise it to 12 EUR');
  await forge.setStatus(tipOf(branch), 'ci', 'passed');
  assert.equal(repo.read('price.txt'), '10\n');
  await forge.merge(number, 'squash');

  const second = await proposed('Print the label', 'Print it');
  assert.equal(repo.read('price.txt'), '12 EUR\n');
  const [first] = JSON.parse(await says(['status', 'M1', '--json'])).missions;
  assert.deepEqual([first.status, first.mergedCommit], ['merged', repo.head()]);
  assert.equal(repo.git('rev-list', '--count', 'main'), '2');
  await eventually(
    'its record',
    async () => JSON.parse(await says(['status', 'M2', '--json'])).missions[0].pullRequest,
  );
  await forge.merge(second.number, 'merge');
  await run.ended;
  assert.deepEqual([run.code, run.json.landed], [0, ['M1', 'M2']]);
  assert.equal(repo.read('label.txt'), '12 EUR\n');
  assert.equal((await forge.pullRequests()).length, 2);

  await host.stop();
  const toModel = JSON.stringify(dsh.model.requests);
  assert.doesNotMatch(toModel, /Give it away/);
  // Both the worker and the check have printed their environment.
  const stored = JSON.stringify(new Folder(`${repo.path}/.git/dsh-tower`).snapshot());
  for (const text of [toModel, stored]) assert.match(text, /TOWER_PORT=/);
  for (const text of [toModel, stored, host.stderr, run.stderr]) assert.ok(!text.includes(forge.token));
}

describe('a plan that finishes itself through pull requests', () => {
  let dsh: ScriptedDsh, forge: TestForge;
  before(async () => (dsh = await ScriptedDsh.start()));
  after(() => dsh.dispose());
  afterEach(async () => {
    await stopAll();
    await forge.stop();
  });

  it('on Gitea', async () => {
    forge = await startGitea();
    await journey(dsh, forge);
  });

  it("on GitHub's stand-in, across pages and a rate limit", async () => {
    const github = (forge = await startGitHub()) as GitHubStandIn;
    await journey(dsh, github, async () => {
      github.limitRate(2);
      github.addOtherPullRequests(12);
      await eventually('a refused request', () => github.requests.some(({ status }) => status === 403));
    });
    assert.deepEqual(github.invalid, []);
    assert.ok(github.requests.some(({ path }) => /[?&]page=2/.test(path)));
    assert.ok(github.requests.some(({ status }) => status === 304));
  });
});
