import assert from 'node:assert/strict';
import { ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';
import { findHost, hostLink } from '../../src/bridge/client';
import { isAlive } from '../../src/platform/process-tree';
import { EDITOR, TERMINAL } from '../../src/tower/model/callers';
import { CliProcess, serve, stopAll } from '../support/cli';
import { heldCheck, mcpOverHttp, openWindow, useTool } from '../support/host';
import { eventually } from '../support/scratch';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

describe('a long operation', () => {
  let fixture: TowerFixture, check: ReturnType<typeof heldCheck>, id: string, window;

  beforeEach(async () => {
    check = heldCheck();
    fixture = await TowerFixture.create(undefined, check.config);
    ({ id } = await fixture.completed({ 'a.txt': 'a' }));
  });

  afterEach(async () => {
    check.release();
    await stopAll();
    await window?.close();
  });

  async function host() {
    window = await openWindow(fixture.repo.path);
    return window.hosting.elected;
  }

  const land = (...options: string[]) => new CliProcess(fixture.repo.path, ['land', ...options]);
  const status = async () => (await fixture.mission(id)).status;

  it('streams its progress, outlives a killed caller, and is followed by the next one', async () => {
    await host();
    const first = land();
    await check.started();
    await eventually('progress', () => first.stderr.includes('check.js'));
    await first.kill();

    const second = land();
    await eventually('the same progress', () => second.stderr.includes('check.js'));
    check.release();
    await second.ended;
    assert.deepEqual([second.code, second.stdout, check.runs().length], [0, `✓ Landed ${id}.\n`, 1]);
  });

  it('ends by itself in the host when its caller is told to exit', async () => {
    await host();
    const caller = land();
    await check.started();
    await caller.stop('SIGTERM');
    check.release();
    await eventually('the merge', async () => (await status()) === 'merged');
  });

  it('outlives an MCP client that gives up', async () => {
    const client = await mcpOverHttp(await host());
    const impatience = new AbortController();
    const call = useTool(client, 'tower_land', {}, { signal: impatience.signal });
    await check.started();
    impatience.abort(new McpError(ErrorCode.RequestTimeout, 'Request timed out'));
    await assert.rejects(call);
    await client.close();
    check.release();
    await eventually('the merge', async () => (await status()) === 'merged');
  });

  for (const where of ['in the host', 'with no host']) {
    it(`stops at Ctrl-C ${where}, and leaves no process or lock`, async () => {
      if (where === 'in the host') await host();
      const caller = land('--json');
      const pid = await check.started();
      await caller.stop('SIGINT');
      assert.deepEqual([caller.code, codesOf(caller.json)], [130, ['cancelled']]);
      assert.deepEqual([isAlive(pid), await status()], [false, 'completed']);
      assert.deepEqual((await fixture.must('doctor')).problems, []);
    });
  }

  it('is not run a second time when the host dies under it', async () => {
    const doomed = await serve(fixture.repo.path);
    const caller = land('--json');
    await check.started();
    await doomed.kill();
    await caller.ended;
    assert.equal(caller.code, 2);
    assert.match(caller.json.error.message, /host went away.*tower doctor --fix/s);
    assert.deepEqual([check.runs().length, await status()], [1, 'completed']);
  });

  it('is answered when the host shuts down under it', async () => {
    const closing = await serve(fixture.repo.path);
    const landing = hostLink(fixture.stateDir.path).call('land', {}, TERMINAL, {});
    const pid = await check.started();
    const [result] = await Promise.all([landing, closing.stop('SIGINT')]);
    assert.deepEqual([codesOf(result), closing.code, isAlive(pid)], [['cancelled'], 0, false]);
    assert.equal(await findHost(fixture.stateDir.path), undefined);
  });

  it('carries errors, an early cancel and a standby window over the link', async () => {
    const link = hostLink(fixture.stateDir.path);
    assert.equal(await link.call('roster', {}, TERMINAL, {}), undefined);
    await host();
    await failsWith(link.call('merge', { id: 'M9' }, EDITOR, {}), 'mission-not-found');
    await failsWith(
      link.call('review', { id, status: 'clean', merge: 'merge' }, EDITOR, {}),
      'not-authorized',
    );
    const result = await link.call('land', {}, EDITOR, { signal: AbortSignal.abort() });
    assert.deepEqual([codesOf(result), check.runs()], [['cancelled'], []]);
  });
});
