import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { serve } from '../test/support/cli';
import { createRepository, Folder } from '../test/support/repository';
import { eventually, scratchFolder } from '../test/support/scratch';

/** A repository of small source files, a hundred to a folder. */
export function generateRepository(count: number) {
  const file = (index: number) => [
    `src/p${Math.floor(index / 1000)}/m${Math.floor(index / 100)}/f${index}.ts`,
    `export const value${index} = ${index};\n`.repeat(30),
  ];
  const repository = createRepository();
  repository.git('config', 'gc.auto', '0');
  repository.write(Object.fromEntries(Array.from({ length: count }, (_, index) => file(index))));
  repository.git('add', '--all');
  repository.git('commit', '--quiet', '--message', 'Add the files');
  repository.git('gc', '--quiet');
  return repository.path;
}

/** A scratch clone with `tower serve` running on it. Every call goes through the bridge, as MCP. */
export class BenchFixture {
  private constructor(
    readonly repo: Folder,
    public host: Awaited<ReturnType<typeof serve>>,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  static clone(source: string) {
    const repo = new Folder(join(scratchFolder(), 'repo'));
    new Folder('.').git('clone', '--quiet', '--template=', source, repo.path);
    for (const setting of ['user.name=Bench', 'user.email=bench@example.invalid', 'gc.auto=0']) {
      repo.git('config', ...setting.split('='));
    }
    return repo;
  }

  static async on(repo: Folder, config = {}, variables = {}) {
    repo.write({ '.git/dsh-tower/config.json': JSON.stringify(config) });
    const env = {
      ...variables,
      NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, 'memory-probe.cjs'))}`,
    };
    return new BenchFixture(repo, await serve(repo.path, { env }), env);
  }

  async restart() {
    await this.host.stop();
    this.host = await serve(this.repo.path, { env: this.env });
  }

  stop() {
    return this.host.stop();
  }

  async request(route: string, body?: object, token = this.host.token) {
    // The host may have closed the idle connection while a baseline ran. Two turns of the loop let `fetch` notice.
    await nextTurn();
    await nextTurn();
    const response = await fetch(this.host.url + route, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    return response.json();
  }

  async call(name: string, args = {}, token?: string) {
    for (;;) {
      const params = { name: `tower_${name}`, arguments: args };
      const { result } = await this.request(
        '/mcp',
        { jsonrpc: '2.0', id: 1, method: 'tools/call', params },
        token,
      );
      const { text } = result.content[0];
      const answer = result.isError ? {} : JSON.parse(text);
      assert.ok(answer.ok || answer.pending, `${name}: ${text}`);
      if (answer.ok) return answer;
    }
  }

  async scout(action?: object) {
    const reply = await this.request('/rollout-scout', action);
    assert.equal(reply.error, undefined);
    return reply;
  }

  private planned = 0;

  async plan() {
    const scope = `bench/${++this.planned}`;
    const { missions } = await this.call('plan', { missions: [{ title: 'Work', scope: [scope] }] });
    return { id: missions[0].id, scope };
  }

  /** A completed mission that adds three files. */
  async completed() {
    const { id, scope } = await this.plan();
    const { worktree, token } = await this.call('spawn', { id, runtime: 'manual' });
    const tree = new Folder(worktree.path);
    tree.commit(Object.fromEntries(['a', 'b', 'c'].map((name) => [`${scope}/${name}.txt`, `${id}\n`])));
    await this.call('complete', { report: 'Done.' }, token);
    return { id, tree, branch: worktree.branch };
  }

  /** The host's memory after a full collection. */
  async memory() {
    const from = this.host.stderr.length;
    this.host.child.kill('SIGUSR2');
    const [, json] = await eventually('the memory', () => /memory (.*)\n/.exec(this.host.stderr.slice(from)));
    return JSON.parse(json);
  }
}

/** One shell for a whole baseline, so that it pays for starting a process only as a script would. */
export function shell(cwd: string, script: string) {
  execFileSync('sh', ['-ec', script], { cwd, stdio: 'ignore' });
}

/** Git reads every file that is as new as its index. This lets that pass, as it does while people work. */
export async function settle(...folders: Folder[]) {
  await new Promise((resolve) => setTimeout(resolve, 1100));
  for (const folder of folders) folder.git('update-index', '--refresh', '--force-write-index');
}
